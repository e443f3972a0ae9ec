'use strict';
(() => {
  const element = (id) => document.getElementById(id);
  const settings = JSON.parse(element('settings').textContent);
  const nonce = document.currentScript.nonce;

  // The server may sit under any prefix, so addresses are relative to the page.
  const root = location.origin + location.pathname.replace(/graphiql\/?$/, '');
  const endpoint = root + 'graphql';

  function load({ url, integrity }) {
    const address = new URL(url, root).href;
    const tag = url.endsWith('.css')
      ? Object.assign(document.createElement('link'), { rel: 'stylesheet', href: address })
      : Object.assign(document.createElement('script'), { async: false, src: address });
    Object.assign(tag, { nonce }, integrity && { integrity, crossOrigin: 'anonymous' });
    return new Promise((resolve, reject) => {
      tag.onload = resolve;
      tag.onerror = () => reject(new Error(`${address} could not be fetched, or is not the file expected.`));
      document.head.append(tag);
    });
  }

  // GraphiQL's history keeps each request's headers even when told to keep none.
  function withoutSecrets(key, value) {
    if (!/:(queries|favorites)$/.test(key)) return value;
    return JSON.stringify(JSON.parse(value), (name, member) => (name === 'headers' ? undefined : member));
  }

  // Servers of different graphs take turns at one address, and each should open
  // on its own example.
  function storage() {
    const prefix = `skein ${endpoint} ${settings.query} `;
    const keys = () => Object.keys(localStorage).filter((key) => key.startsWith(prefix));
    return {
      getItem: (key) => localStorage.getItem(prefix + key),
      setItem: (key, value) => localStorage.setItem(prefix + key, withoutSecrets(key, value)),
      removeItem: (key) => localStorage.removeItem(prefix + key),
      clear: () => keys().forEach((key) => localStorage.removeItem(key)),
      get length() { return keys().length; },
    };
  }

  function start() {
    ReactDOM.createRoot(element('graphiql')).render(React.createElement(GraphiQL, {
      fetcher: GraphiQL.createFetcher({ url: endpoint, enableIncrementalDelivery: false }),
      plugins: [GraphiQLPluginExplorer.explorerPlugin()],
      storage: storage(),
      defaultQuery: settings.query,
      defaultHeaders: settings.headers || undefined,
      defaultEditorToolsVisibility: settings.headers ? 'headers' : true,
      inputValueDeprecation: true,
    }));
    element('fallback').hidden = true;
  }

  function fail(error) {
    element('state').textContent = 'GraphiQL could not load';
    element('reason').textContent = error.message;
  }

  element('endpoint').textContent = endpoint;
  window.__webpack_nonce__ = nonce; // GraphiQL's dialogs mark their styles with it.
  Promise.all(settings.assets.map(load)).then(start).catch(fail);
})();
