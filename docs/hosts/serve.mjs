// A Node host: one `rulelang serve` process, and a promise for each request.
import { spawn } from "node:child_process";
import { createInterface } from "node:readline";

const server = spawn("rulelang", ["serve"], { stdio: ["pipe", "pipe", "inherit"] });
const waiting = []; // replies come in the order of the requests

createInterface({ input: server.stdout }).on("line", (line) => {
  const { result, error } = JSON.parse(line);
  const { resolve, reject } = waiting.shift();
  if (error) reject(new Error(error.diagnostics.map((each) => each.message).join("\n")));
  else resolve(result);
});
server.on("close", () => waiting.forEach(({ reject }) => reject(new Error("rulelang stopped"))));

function ask(request) {
  server.stdin.write(JSON.stringify(request) + "\n");
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}

const ruleset = "armor-value";
const inputs = { armor: "chain mail", weapon: "mace" };

const rolled = { attack_roll: 15, damage_roll: 4 };
const { outputs } = await ask({ method: "resolve", ruleset, inputs, rolled });
console.log(`${outputs.blocked} blocked, ${outputs.stun} stun, ${outputs.real} real`);

const { results } = await ask({ method: "odds", ruleset, inputs, of: ["hit"] });
console.log(`The chance to hit is ${results[0].outputs.hit.mean}`);

await ask({ method: "resolve", ruleset, inputs: { armour: "leather" } }).catch((error) =>
  console.log(error.message),
);

server.stdin.end();
