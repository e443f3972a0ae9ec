// PostGraphile set up for speed: plain lists in place of connections, no
// watching, explaining or logging, prepared statements, and Node's own HTTP server.
const { createServer } = require("node:http");
const { postgraphile } = require("postgraphile");
const { PostGraphileAmberPreset } = require("postgraphile/presets/amber");
const { makeV4Preset } = require("postgraphile/presets/v4");
const { makePgService } = require("postgraphile/adaptors/pg");
const { grafserv } = require("postgraphile/grafserv/node");

const serv = postgraphile({
  extends: [PostGraphileAmberPreset, makeV4Preset({ simpleCollections: "only", disableDefaultMutations: true })],
  pgServices: [makePgService({ connectionString: process.env.DSN, schemas: ["public"], pubsub: false })],
  grafast: { explain: false },
  grafserv: { graphiql: false, watch: false, websockets: false },
}).createServ(grafserv);
const server = createServer();
serv.addTo(server).then(() => server.listen(process.env.PORT, "127.0.0.1"));
