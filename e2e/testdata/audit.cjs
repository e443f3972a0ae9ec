// Prints, as JSON, graphql-http's audit of the endpoint given as the argument.
const { auditServer } = require("graphql-http");

auditServer({ url: process.argv[2] }).then((results) => {
  console.log(JSON.stringify(results.map(({ name, status, reason }) => ({ name, status, reason }))));
});
