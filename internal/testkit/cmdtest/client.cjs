// @ts-check
// Lends the official MCP client to a Go test: one JSON request a line in, one
// reply a line out. The arguments are a server's URL, or its command line.
const { createInterface } = require("node:readline");
const { Client } = require("@modelcontextprotocol/sdk/client/index.js");
const { StdioClientTransport } = require("@modelcontextprotocol/sdk/client/stdio.js");
const { StreamableHTTPClientTransport } = require("@modelcontextprotocol/sdk/client/streamableHttp.js");

/** @param {unknown} error */
function fail(error) {
  console.error(error);
  process.exit(1);
}

/** @param {string[]} target */
async function main([command, ...args]) {
  const client = new Client({ name: "hookline-test", version: "1" });
  // Also hears of any line on the server's standard output that is not JSON-RPC.
  client.onerror = fail;
  await client.connect(
    command.startsWith("http://")
      ? new StreamableHTTPClientTransport(new URL(command))
      : new StdioClientTransport({ command, args, env: /** @type {Record<string, string>} */ (process.env) }),
  );
  // Listing the tools is what turns on the validation of their results.
  const { tools } = await client.listTools();
  console.log(JSON.stringify({ instructions: client.getInstructions(), tools: tools.map((tool) => tool.name) }));

  for await (const line of createInterface({ input: process.stdin })) {
    /** @type {{ method: "callTool" | "readResource", params: any }} */
    const { method, params } = JSON.parse(line);
    console.log(JSON.stringify(await client[method](params)));
  }
  client.onerror = undefined;
  await client.close();
}

main(process.argv.slice(1)).catch(fail);
