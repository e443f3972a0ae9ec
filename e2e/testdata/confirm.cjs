// Makes tool calls with an official TypeScript MCP client whose person answers
// each question. The argument is JSON: how to connect, and the calls, each with
// the action to take and, as meanwhile, any HTTP request to make before answering.
// It prints, for each call, what was asked and what came back.
const libraries = {
  sdk: () => ({
    ...require("@modelcontextprotocol/sdk/client/index.js"),
    ...require("@modelcontextprotocol/sdk/client/stdio.js"),
    ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    elicit: require("@modelcontextprotocol/sdk/types.js").ElicitRequestSchema,
  }),
  client: () => ({
    ...require("@modelcontextprotocol/client"),
    ...require("@modelcontextprotocol/client/stdio"),
    elicit: "elicitation/create",
    options: { versionNegotiation: { mode: "auto" } },
  }),
};

async function main({ library, url, command, calls }) {
  const { Client, StdioClientTransport, StreamableHTTPClientTransport, elicit, options } = libraries[library]();
  const client = new Client({ name: "skein-e2e", version: "1" }, { ...options, capabilities: { elicitation: { form: {} } } });
  let action, meanwhile, asked;
  client.setRequestHandler(elicit, async ({ params }) => {
    asked.push(params.message);
    if (meanwhile) await fetch(meanwhile.url, meanwhile);
    return action === "accept" ? { action, content: {} } : { action };
  });
  await client.connect(
    url ? new StreamableHTTPClientTransport(new URL(url)) : new StdioClientTransport({ command: command[0], args: command.slice(1) }),
  );
  const outcomes = [];
  for (const call of calls) {
    [action, meanwhile, asked] = [call.action, call.meanwhile, []];
    const result = await client.callTool({ name: call.name, arguments: call.arguments });
    outcomes.push({ asked, text: result.content[0].text });
  }
  console.log(JSON.stringify(outcomes));
  await client.close();
}

main(JSON.parse(process.argv[2]));
