// Logs an official TypeScript MCP client in, with Chromium as the user's browser
// and Gitea as the provider, and prints what happened.
//
//   node login.cjs '{"library": ..., "url": ..., "user": ..., "password": ..., "query": ...,
//                    "decision": ..., "chromium": ..., "screenshot": ...}'
//
// After the query it spoils its access token and asks again, so that the client refreshes.
const { chromium } = require('playwright-core');
const http = require('node:http');
const { once } = require('node:events');

const options = JSON.parse(process.argv[2]);
const { Client, StreamableHTTPClientTransport } =
  options.library === 'sdk'
    ? { ...require('@modelcontextprotocol/sdk/client/index.js'), ...require('@modelcontextprotocol/sdk/client/streamableHttp.js') }
    : require('@modelcontextprotocol/client');

function authProvider(redirectUrl, kept) {
  return {
    redirectUrl,
    clientMetadata: { client_name: 'Test <b>client</b>', redirect_uris: [redirectUrl], grant_types: ['authorization_code', 'refresh_token'] },
    state: () => 'a state & more',
    clientInformation: () => kept.client,
    saveClientInformation: (client) => void (kept.client = client),
    tokens: () => kept.tokens,
    saveTokens: (tokens) => void (kept.tokens = tokens),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: (verifier) => void (kept.verifier = verifier),
    discoveryState: () => kept.discovery,
    saveDiscoveryState: (discovery) => void (kept.discovery = discovery),
    redirectToAuthorization: (url) => void (kept.authorize = url),
  };
}

// Returns the parameters that the browser brings back to the client.
async function browse(url, seen) {
  const browser = await chromium.launch({
    executablePath: options.chromium,
    chromiumSandbox: process.getuid() !== 0,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--disable-background-networking', '--no-proxy-server'],
  });
  const page = await browser.newPage({ viewport: { width: 900, height: 720 } });
  try {
    page.setDefaultTimeout(90_000);
    page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && seen.problems.push(message.text()));
    await page.goto(url.href);
    seen.consent = await page.locator('main').innerText();
    await page.screenshot({ path: options.screenshot });
    await page.getByRole('button', { name: options.decision }).click();
    const back = page.locator('#back');
    if (options.decision === 'Allow') {
      await page.locator('#user_name').fill(options.user);
      await page.locator('#password').fill(options.password);
      await page.locator('#password').press('Enter');
      const grant = page.locator('#authorize-app'); // Gitea asks each user once
      await grant.or(back).waitFor();
      if (await grant.isVisible()) await grant.click();
    }
    await back.waitFor();
    return new URL(page.url()).searchParams;
  } catch (error) {
    console.error(page.url(), await page.locator('body').innerText());
    throw error;
  } finally {
    await browser.close();
  }
}

async function main(redirectUrl) {
  const [kept, seen] = [{}, { problems: [] }];
  const newTransport = () => new StreamableHTTPClientTransport(new URL(options.url), { authProvider: authProvider(redirectUrl, kept) });
  const newClient = () => new Client({ name: 'skein-e2e', version: '1' }, options.library === 'sdk' ? {} : { versionNegotiation: { mode: 'auto' } });

  const refused = newTransport();
  const failure = await newClient().connect(refused).catch((error) => error);
  if (!kept.authorize) throw failure ?? new Error('the server asked for no login');
  const response = await browse(kept.authorize, seen);
  if (response.get('state') !== 'a state & more') throw new Error(`the state came back as ${response.get('state')}`);
  if (response.has('error')) return { ...seen, error: response.get('error') };
  await refused.finishAuth(options.library === 'sdk' ? response.get('code') : response);

  const client = newClient();
  await client.connect(newTransport());
  const ask = async () => (await client.callTool({ name: 'graphql_query', arguments: { query: options.query } })).content[0].text;
  seen.result = await ask();
  kept.tokens = { ...kept.tokens, access_token: 'spoilt' };
  seen.refreshed = await ask();
  await client.close();
  return { ...seen, client: kept.client.client_id, access: kept.tokens.access_token, refresh: kept.tokens.refresh_token };
}

(async () => {
  const listener = http.createServer((_, reply) => reply.setHeader('Content-Type', 'text/html').end('<p id="back">Done</p>'));
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  try {
    console.log(JSON.stringify(await main(`http://127.0.0.1:${listener.address().port}/callback`)));
  } finally {
    listener.close();
  }
})();
