#!/usr/bin/env node
// Starts the binary for this platform, with our arguments, stdio and signals,
// and ends as it ends.
"use strict";

const { spawn } = require("node:child_process");
const { accessSync, constants } = require("node:fs");
const { signals } = require("node:os").constants;
const { isatty } = require("node:tty");
const { name, version, optionalDependencies } = require("./package.json");

function fail(message) {
  console.error(`skein: ${message}`);
  process.exit(2);
}

function locate() {
  const platform = `${process.platform}-${process.arch}`;
  const carrier = `@${name}/${platform}`;
  if (!(carrier in optionalDependencies)) {
    const known = Object.keys(optionalDependencies).map((key) => key.split("/")[1]);
    fail(`there is no binary for ${platform}, only for ${known.join(", ")}; build one with "go install ./cmd/skein" in a clone`);
  }
  try {
    return require.resolve(`${carrier}/skein${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    fail(`${carrier}, which carries the binary, is not installed; install ${carrier}@${version}, or install ${name} again without --omit=optional`);
  }
}

function supervise(binary, args) {
  const forwarded = ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of forwarded) {
    process.on(signal, () => {
      // Ctrl-C reaches the child from the terminal, and a second would cut its shutdown short.
      if (signal !== "SIGINT" || !isatty(0)) child.kill(process.platform === "win32" ? "SIGTERM" : signal);
    });
  }
  const child = spawn(binary, args, { stdio: "inherit" });
  child.on("error", (error) => fail(`cannot start ${binary}: ${error.message}`));
  child.on("exit", (status, signal) => process.exit(status ?? 128 + signals[signal]));
}

const binary = locate();
const args = process.argv.slice(2);
try {
  accessSync(binary, constants.X_OK);
} catch (error) {
  fail(`cannot start the binary: ${error.message}; install ${name} again`);
}
if (process.execve && process.platform !== "win32") {
  process.execve(binary, [binary, ...args], process.env); // Node leaves memory, and there is nothing to pass on.
} else {
  supervise(binary, args);
}
