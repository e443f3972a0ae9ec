// converters.cjs openapi-to-graphql|omnigraph BASE_URL reads the path of one description
// a line, and prints how many operations its schema has, or -1 if there is no valid one.
const fs = require('node:fs');
const readline = require('node:readline');
const { validateSchema } = require('graphql');

const [converter, baseUrl] = process.argv.slice(2);
const fetch = async () => {
  throw new Error('nothing is fetched');
};
globalThis.fetch = fetch;
const print = console.log;
console.log = console.info = console.warn = console.error = () => {};
process.on('unhandledRejection', () => {});

const build = {
  async 'openapi-to-graphql'(path) {
    const options = { baseUrl, fetch, fillEmptyResponses: true, operationIdFieldNames: true, viewer: false };
    return (await require('openapi-to-graphql').createGraphQLSchema(JSON.parse(fs.readFileSync(path)), options)).schema;
  },
  omnigraph: (path) => require('@omnigraph/openapi').loadGraphQLSchemaFromOpenAPI('api', { source: path, endpoint: baseUrl, fetch }),
}[converter];

const placeholders = ['dummy', '_'];
const fields = (root) => Object.keys(root?.getFields() ?? {}).filter((name) => !placeholders.includes(name)).length;

(async () => {
  for await (const path of readline.createInterface({ input: process.stdin })) {
    try {
      const schema = await build(path);
      print(String(validateSchema(schema).length ? -1 : fields(schema.getQueryType()) + fields(schema.getMutationType())));
    } catch {
      print('-1');
    }
  }
})();
