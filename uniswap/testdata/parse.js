// Prints what Uniswap's own SDK reads in each calldata argument: a list of lines for each.
const { CommandParser, UniversalRouterVersion } = require("@uniswap/universal-router-sdk");

function show(value) {
  if (value._isBigNumber) return value.toString();
  if (Array.isArray(value)) return `[${value.map(show).join(" ")}]`;
  if (typeof value !== "object") return String(value).toLowerCase();
  return `{${Object.entries(value).map(([name, v]) => `${name}=${show(v)}`).join(" ")}}`;
}

const line = (name, params) => [name, ...params.map((p) => `${p.name}=${show(p.value)}`)].join(" ");

const lines = ({ commandName, params }) =>
  commandName === "V4_SWAP" ? ["V4_SWAP", ...params.map((action) => "  " + line(action.name, action.value))] : [line(commandName, params)];

const parse = (data) => CommandParser.parseCalldata(data, UniversalRouterVersion.V2_1_1).commands.flatMap(lines);

console.log(JSON.stringify(process.argv.slice(2).map(parse)));
