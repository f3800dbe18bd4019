// @ts-check
// Runs the command in its arguments until stdin closes, which the system does however the parent ends.
const { spawn } = require("node:child_process");

const [command, ...args] = process.argv.slice(1);
const child = spawn(command, args, { stdio: ["ignore", "inherit", "inherit"] });
const stop = () => child.kill("SIGKILL");

child.on("exit", (code) => process.exit(code ?? 0));
process.stdin.on("close", stop).resume();
process.on("SIGINT", stop).on("SIGTERM", stop).on("SIGHUP", stop);
