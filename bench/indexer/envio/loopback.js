// @ts-check
// Envio serves its metrics on every interface and has no setting for the host.
import { Server } from "node:net";

const listen = /** @type {(...args: unknown[]) => Server} */ (Server.prototype.listen);

/** @param {unknown[]} args */
Server.prototype.listen = function (...args) {
  if (typeof args[0] === "number" && typeof args[1] !== "string") {
    args.splice(1, 0, "127.0.0.1");
  }
  return listen.apply(this, args);
};
