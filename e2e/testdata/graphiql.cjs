// Opens GraphiQL in Chromium, uses it as a person would, and prints what it saw.
//
//   node graphiql.cjs '{"url": ..., "chromium": ..., "token": ..., "cdn": ..., "screenshot": ...}'
//
// The browser can resolve no name. If cdn is a node_modules folder, requests for
// the CDN's files are answered from it, so that their hashes are checked.
const { chromium } = require('playwright-core');
const fs = require('node:fs');
const path = require('node:path');

const options = JSON.parse(process.argv[2]);

function answerFromDisk(route) {
  const [, name, version, file] = new URL(route.request().url()).pathname.match(/^\/npm\/(.+)@([\d.]+)\/(.+)$/);
  if (require(path.join(options.cdn, name, 'package.json')).version !== version) return route.abort();
  return route.fulfill({
    body: fs.readFileSync(path.join(options.cdn, name, file), 'utf8') + (options.altered ? '/* altered */' : ''),
    contentType: file.endsWith('.css') ? 'text/css' : 'text/javascript',
    headers: { 'Access-Control-Allow-Origin': '*' },
  });
}

const editor = (page, selector) => page.locator(`${selector} .CodeMirror:visible`);
const textOf = (locator) => locator.evaluate((element) => element.CodeMirror.getValue());

async function use(page, seen) {
  seen.query = await textOf(editor(page, '.graphiql-query-editor'));
  if (options.token) {
    await page.locator('.result-window', { hasText: 'UNAUTHENTICATED' }).waitFor();
    seen.before = await page.content();
    const headers = editor(page, '.graphiql-editor-tool');
    await headers.evaluate((e, token) => e.CodeMirror.setValue(e.CodeMirror.getValue().replace('TOKEN', token)), options.token);
    await page.getByRole('button', { name: /Re-fetch GraphQL schema/ }).click();
  }
  await page.getByRole('button', { name: 'Show GraphiQL Explorer' }).click();
  await page.locator('.graphiql-explorer-node').first().waitFor();
  seen.explorer = await page.locator('.graphiql-explorer-root').innerText();
  await page.locator('.graphiql-execute-button').click();
  await page.locator('.result-window', { hasText: '"data"' }).waitFor();
  seen.result = JSON.stringify(JSON.parse(await textOf(editor(page, '.result-window'))));
  await page.screenshot({ path: options.screenshot });

  await page.getByRole('button', { name: 'Show Documentation Explorer' }).click();
  await page.locator('.graphiql-doc-explorer-type-name', { hasText: /^Query$/ }).first().click();
  await page.locator('.graphiql-doc-explorer-field-name').first().waitFor();
  seen.docs = await page.locator('.graphiql-doc-explorer').innerText();
  await page.getByRole('button', { name: /Open settings dialog/ }).click();
  await page.getByRole('dialog').waitFor();
  seen.stored = await page.evaluate(() => JSON.stringify(localStorage));
}

(async () => {
  const browser = await chromium.launch({
    executablePath: options.chromium,
    chromiumSandbox: process.getuid() !== 0,
    args: ['--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1', '--disable-background-networking', '--no-proxy-server'],
  });
  const seen = { problems: [] };
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  try {
    page.setDefaultTimeout(60_000);
    page.on('pageerror', (error) => seen.problems.push(error.message));
    page.on('console', (message) => /Content.Security.Policy/.test(message.text()) && seen.problems.push(message.text()));
    await page.route((url) => url.hostname !== '127.0.0.1', options.cdn ? answerFromDisk : (route) => route.abort());
    await page.goto(options.url);
    await page.locator('.graphiql-container, h1:has-text("could not load")').waitFor();
    if (await page.locator('#fallback').isVisible()) {
      seen.fallback = await page.locator('#fallback').innerText();
      await page.screenshot({ path: options.screenshot });
    } else {
      await use(page, seen);
    }
  } catch (error) {
    console.error(seen);
    await page.screenshot({ path: options.screenshot });
    throw error;
  } finally {
    await browser.close();
  }
  console.log(JSON.stringify(seen));
})();
