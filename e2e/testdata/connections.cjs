// Serves GitHub's schema with graphql-js on loopback, over made-up repositories, issues and
// comments. It holds requests to GitHub's published limits, and prints its address and then
// each document.
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { buildClientSchema, GraphQLError } = require("graphql");
const { createHandler } = require("graphql-http/lib/use/http");

const byID = new Map();

// connection returns the resolver of a field with so many items.
function connection(length, make) {
  const items = Array.from({ length }, (_, n) => make(n));
  for (const item of items) byID.set(item.id, item);
  return ({ first, last, after, before }, { sizes }, info) => {
    const size = first ?? last;
    if (!(size >= 1 && size <= 100)) throw new GraphQLError("first or last must be within 1-100");
    let outer = 1;
    for (let at = info.path.prev; at; at = at.prev) outer *= sizes.get(at) ?? 1;
    if (outer * size > 500000) throw new GraphQLError("more than 500,000 nodes");
    sizes.set(info.path, size);
    let [start, end] = [after ? Number(atob(after)) + 1 : 0, before ? Number(atob(before)) : length];
    if (first) end = Math.min(end, start + first);
    else start = Math.max(start, end - last);
    const edges = items.slice(start, end).map((node, i) => ({ node, cursor: btoa(start + i) }));
    const pageInfo = { hasNextPage: end < length, hasPreviousPage: start > 0, startCursor: edges[0]?.cursor, endCursor: edges.at(-1)?.cursor };
    return { edges, nodes: edges.map((edge) => edge.node), pageInfo, totalCount: length };
  };
}

const reactions = (id, length) => connection(length, (n) => ({ __typename: "Reaction", id: `${id}.${n}` }));
const comments = (id, length) =>
  connection(length, (n) => ({ __typename: "IssueComment", id: `${id}.${n}`, body: `c${n}`, reactions: reactions(`${id}.${n}`, n === 204 ? 130 : 0) }));
const issues = (id, length) =>
  connection(length, (n) => ({ __typename: "Issue", id: `${id}.${n}`, number: n, comments: comments(`${id}.${n}`, n === 217 ? 205 : n % 3) }));
const repositories = connection(3, (n) => ({ __typename: "Repository", id: `R${n}`, name: `r${n}`, issues: issues(`R${n}`, [0, 100, 250][n]) }));

const introspection = JSON.parse(fs.readFileSync(path.join(process.env.NODE_PATH, "@octokit/graphql-schema/schema.json"), "utf8"));
const handler = createHandler({
  schema: buildClientSchema(introspection.data ?? introspection, { assumeValid: true }),
  rootValue: { viewer: { id: "U", repositories }, repository: ({ name }) => byID.get(name.toUpperCase()), node: ({ id }) => byID.get(id) },
  context: (_, { query }) => {
    if (!query.includes("__schema")) console.log("document: " + query);
    return { sizes: new Map() };
  },
});
const server = http.createServer(handler).listen(0, "127.0.0.1", () => {
  console.log(`listening at http://127.0.0.1:${server.address().port}/graphql`);
});
