// Checks captured traffic against the providers' own packages. Reads
// {modules, signingKey, traffic, demands} on stdin; prints what it found.
const fs = require("node:fs");
const path = require("node:path");
const { modules, signingKey, traffic, demands } = JSON.parse(fs.readFileSync(0, "utf8"));
const load = (name) => require(require.resolve(name, { paths: [modules] }));
const ts = load("typescript");
const oneClick = load("@defuse-protocol/one-click-sdk-typescript");
const x402 = load("@x402/core/schemas");

const header = `
import type { paths } from "./@relayprotocol/relay-sdk/_types/src/types/api";
import type * as near from "./@defuse-protocol/one-click-sdk-typescript/dist/index";
type Json<T> = NonNullable<T> extends { content: { "application/json": infer B } } ? B : never;
// JSON carries an enum's value, not the enum.
type Wire<T> = T extends string ? \`\${T}\` : T extends object ? { [K in keyof T]: Wire<T[K]> } : T;
// Robinhood Chain is in NEAR's changelog but not yet in its SDK.
type Token = Omit<Wire<near.TokenResponse>, "blockchain"> & { blockchain: Wire<near.TokenResponse.blockchain> | "hood" };
// Relay's migration guide says that /quote/v2 takes indicativeQuote; the SDK's types predate it.
type RelayQuote = Json<paths["/quote/v2"]["post"]["requestBody"]> & { indicativeQuote?: boolean };
type StatusArguments = Parameters<typeof near.OneClickService.getExecutionStatus>;
`;

// Each entry is the type of the request, then of the reply. /quote/v3 takes v2's request, and its reply has no published type.
function typesOf({ Method, Path, Status }) {
  const [, provider, route] = Path.match(/^\/(\w+)(.*)$/);
  if (provider === "near") {
    const [request, reply] = {
      "/v0/tokens": ["null", "Token[]"],
      "/v0/quote": ["Wire<near.QuoteRequest>", "Wire<near.QuoteResponse>"],
      "/v0/status": ["{ depositAddress: StatusArguments[0]; depositMemo?: StatusArguments[1] }", "Wire<near.GetExecutionStatusResponse>"],
    }[route];
    return [request, Status === 400 ? "near.BadRequestResponse" : reply];
  }
  if (route === "/quote/v3") return ["RelayQuote", "unknown"];
  const operation = `paths["${route}"]["${Method.toLowerCase()}"]`;
  const request = Method === "GET" ? `${operation}["parameters"]["query"] | null` : `Json<${operation}["requestBody"]>`;
  return [route === "/quote/v2" ? "RelayQuote" : request, `Json<${operation}["responses"][${Status}]>`];
}

const lines = header.split("\n");
const owners = new Map();
traffic.forEach((e, i) => {
  const query = Object.entries(e.Query).map(([key, [value]]) => [key, value]);
  const values = [e.Body ?? (query.length ? Object.fromEntries(query) : null), e.Reply];
  typesOf(e).forEach((type, side) => {
    owners.set(lines.length, i);
    lines.push(`const value${i}_${side}: ${type} = ${JSON.stringify(values[side])};`);
  });
});

// The file exists only in memory, beside the packages.
const file = path.join(modules, "traffic.ts").replaceAll("\\", "/");
const options = { strict: true, noEmit: true, skipLibCheck: true, types: [], lib: ["lib.es5.d.ts"], moduleResolution: ts.ModuleResolutionKind.Node10 };
const host = ts.createCompilerHost(options);
const read = host.readFile;
host.readFile = (name) => (name === file ? lines.join("\n") : read(name));
const program = ts.createProgram([file], options, host);
const source = program.getSourceFile(file);
const typeErrors = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)].map((d) => ({
  exchange: owners.get(source.getLineAndCharacterOfPosition(d.start).line) ?? -1,
  message: ts.flattenDiagnosticMessageText(d.messageText, " "),
}));

console.log(JSON.stringify({
  typeErrors,
  signatures: traffic.filter((e) => e.Reply.signature).map((e) => oneClick.verifyQuoteSignature(e.Reply, signingKey)),
  demands: demands.map((d) => x402.isPaymentRequired(JSON.parse(d))),
  header: load("@x402/core/http").encodePaymentRequiredHeader(JSON.parse(demands[0])),
}));
