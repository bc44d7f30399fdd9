// Runs rulelang's own service in Pyodide. The first message sets it up; the rest are requests.

const SETUP = `
import json
from rulelang import Limits
from rulelang.play.methods import PAGE_METHODS
from rulelang.service import Service

service = Service(Limits(**json.loads(limits)), methods=PAGE_METHODS)
service.answer(b'{"method": "highlight", "text": ""}')  # builds the parser before anyone waits on it

lambda line: service.answer(line.encode())
`;
const SIGINT = 2;
const LOOKS_A_CHECK = 200;
const MILLISECONDS_A_CHECK = 60;

let started;
let current = null;
let looks = 0;
let checkedAt = 0;

function isWanted(ticket) {
  try {
    const request = new XMLHttpRequest();
    request.open("GET", ticket, false);
    request.send();
    return true;
  } catch {
    return false;
  }
}

// Python keeps looking at the first item of this, as it would at shared memory.
const interruptBuffer = {
  get 0() {
    if (!current || ++looks % LOOKS_A_CHECK) return 0;
    if (performance.now() - checkedAt < MILLISECONDS_A_CHECK) return 0;
    checkedAt = performance.now();
    return isWanted(current) ? 0 : SIGINT;
  },
  set 0(cleared) {},
};

async function start({ pyodide: indexURL, limits }) {
  const code = fetch("rulelang.zip", { cache: "no-cache" }).then((reply) => reply.arrayBuffer());
  const { loadPyodide } = await import(`${indexURL}pyodide.mjs`);
  const pyodide = await loadPyodide({ indexURL });
  pyodide.unpackArchive(await code, "zip");
  const globals = pyodide.toPy({ limits: JSON.stringify(limits) });
  const answer = pyodide.runPython(SETUP, { globals });
  pyodide.setInterruptBuffer(interruptBuffer);
  return answer;
}

/** The reply, or nothing if the page has stopped wanting it. */
function attempt(answer, { ticket, line }) {
  while (isWanted(ticket)) {
    [current, checkedAt] = [ticket, performance.now()];
    try {
      return answer(line);
    } catch (error) {
      if (error.type !== "KeyboardInterrupt") throw error;
    } finally {
      current = null;
    }
  }
}

onmessage = async ({ data }) => {
  try {
    const answer = await (started ??= start(data));
    const line = data.ticket && attempt(answer, data);
    if (line) postMessage({ ticket: data.ticket, line });
  } catch (error) {
    postMessage({
      ticket: data.ticket,
      failure: String(error),
      isFatal: error.pyodide_fatal_error,
    });
  }
};
