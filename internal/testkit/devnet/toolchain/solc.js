// @ts-check
// Compiles the standard JSON on stdin. Imports that it does not hold come from node_modules.
const fs = require("node:fs");
const path = require("node:path");

const modules = process.argv[2];
const solc = require(path.join(modules, "solc"));

/**
 * @param {string} name
 * @returns {{contents: string} | {error: string}}
 */
function readImport(name) {
  try {
    return { contents: fs.readFileSync(path.join(modules, name), "utf8") };
  } catch {
    return { error: "no such file" };
  }
}

process.stdout.write(solc.compile(fs.readFileSync(0, "utf8"), { import: readImport }));
