// Serves a schema with graphql-js on loopback, and prints its address and then
// each document. The argument is "library", "private" (the same, without
// introspection) or "github" (GitHub's schema over a few made-up values).
const fs = require("node:fs");
const http = require("node:http");
const path = require("node:path");
const { buildClientSchema, buildSchema, GraphQLError, NoSchemaIntrospectionCustomRule } = require("graphql");
const { createHandler } = require("graphql-http/lib/use/http");

function library() {
  const fail = (message, code) => () => {
    throw new GraphQLError(message, { extensions: { code } });
  };
  const books = [
    { __typename: "Book", id: "1", title: ({ upper }) => (upper ? "EMMA" : "Emma"), year: 1815, price: 5 },
    { __typename: "Book", id: "2", title: () => "Ulysses", year: 1922, price: fail("not for sale", "FORBIDDEN") },
  ];
  const rootValue = {
    books: ({ first }) => books.slice(0, first),
    book: ({ by }) => books.find((book) => book.id === by.id),
    items: () => [books[0], { __typename: "Film", id: "3", year: null }],
    broken: fail("out of order", "BROKEN"),
    caller: (_, { authorization }) => authorization?.length,
    add: ({ input }) => {
      books.push({ id: String(books.length + 1), year: 2030, title: () => `${input.title} (${input.cover})` });
      return { book: books.at(-1), query: rootValue };
    },
  };
  return { schema: buildSchema(fs.readFileSync(path.join(__dirname, "library.graphql"), "utf8")), rootValue };
}

function github() {
  const file = path.join(process.env.NODE_PATH, "@octokit/graphql-schema/schema.json");
  const introspection = JSON.parse(fs.readFileSync(file, "utf8"));
  const user = { __typename: "User", id: "U1", login: "octo", email: "octo@example.com" };
  const organization = { __typename: "Organization", id: "O1", login: "hub", email: "hub@example.com" };
  const rootValue = {
    viewer: user,
    nodes: ({ ids }) => ids.map((id) => [user, organization].find((node) => node.id === id)),
    repository: ({ name }) => ({
      id: "R1",
      name,
      owner: organization,
      issues: ({ states }) => ({ nodes: [{ number: 7, title: states.join(), author: user }], pageInfo: { hasNextPage: false } }),
    }),
    addStar: ({ input }) => ({ starrable: { __typename: "Repository", id: input.starrableId, stargazerCount: 1 } }),
  };
  return { schema: buildClientSchema(introspection.data ?? introspection, { assumeValid: true }), rootValue };
}

const mode = process.argv[2];
const handler = createHandler({
  ...(mode === "github" ? github() : library()),
  validationRules: mode === "private" ? [NoSchemaIntrospectionCustomRule] : [],
  context: (request, { query }) => {
    if (!query.includes("__schema")) console.log("document: " + query);
    return { authorization: request.headers.authorization };
  },
});
const server = http.createServer(handler).listen(0, "127.0.0.1", () => {
  console.log(`listening at http://127.0.0.1:${server.address().port}/graphql`);
});
