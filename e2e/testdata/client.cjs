// Drives an official TypeScript MCP client. The argument is JSON that says how
// to connect. Each line of stdin is [method, params] for the client, and each
// line of stdout is {result} or {error}; the first is that of connecting.
const readline = require("node:readline");

const identity = { name: "skein-e2e", version: "1" };

const libraries = {
  sdk: () => ({
    ...require("@modelcontextprotocol/sdk/client/index.js"),
    ...require("@modelcontextprotocol/sdk/client/stdio.js"),
    ...require("@modelcontextprotocol/sdk/client/streamableHttp.js"),
    options: {},
  }),
  client: () => ({
    ...require("@modelcontextprotocol/client"),
    ...require("@modelcontextprotocol/client/stdio"),
    options: { versionNegotiation: { mode: "auto" } },
  }),
};

async function answer(action) {
  try {
    console.log(JSON.stringify({ result: await action() }));
  } catch (error) {
    console.log(JSON.stringify({ error: `${error.code ?? ""} ${error.message}` }));
  }
}

async function main({ library, url, headers, command }) {
  const { Client, StdioClientTransport, StreamableHTTPClientTransport, options } = libraries[library]();
  const client = new Client(identity, options);
  const transport = url
    ? new StreamableHTTPClientTransport(new URL(url), { requestInit: { headers: headers ?? {} } })
    : new StdioClientTransport({ command: command[0], args: command.slice(1) });

  // The older client tells the negotiated revision only to its transport.
  let revision;
  const setRevision = transport.setProtocolVersion?.bind(transport);
  transport.setProtocolVersion = (version) => {
    revision = version;
    setRevision?.(version);
  };
  await answer(async () => {
    await client.connect(transport);
    return client.getNegotiatedProtocolVersion?.() ?? revision;
  });

  // Calls a tool and gives the progress that was reported on the way. It listens
  // to the transport, since the clients drop what arrives along with the result.
  async function callWithProgress(params) {
    const progress = [];
    const deliver = transport.onmessage;
    transport.onmessage = (message, ...rest) => {
      if (message.method === "notifications/progress") progress.push(message.params.progress);
      deliver(message, ...rest);
    };
    const options = { onprogress() {} };
    await (library === "sdk" ? client.callTool(params, undefined, options) : client.callTool(params, options));
    return progress;
  }

  for await (const line of readline.createInterface({ input: process.stdin })) {
    const [method, params] = JSON.parse(line);
    await answer(() => (method === "callWithProgress" ? callWithProgress(params) : client[method](params ?? undefined)));
  }
  await client.close();
}

main(JSON.parse(process.argv[2]));
