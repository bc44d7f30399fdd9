// Share links. The rules travel in the fragment, which a browser sends to no server.

export const LINK_START = "#rules=";
/** In characters. A short link can unpack to gigabytes. */
const LARGEST = 8_000_000;

export async function fragmentFor(shared) {
  const stream = new Blob([JSON.stringify(shared)]).stream();
  const packed = await new Response(stream.pipeThrough(new CompressionStream("deflate"))).blob();
  const bytes = new Uint8Array(await packed.arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return LINK_START + base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/** Throws if the link is cut short, or isn't one of ours. */
export async function sharedIn(fragment) {
  const base64 = fragment.slice(LINK_START.length).replaceAll("-", "+").replaceAll("_", "/");
  const reader = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))])
    .stream()
    .pipeThrough(new DecompressionStream("deflate"))
    .pipeThrough(new TextDecoderStream())
    .getReader();
  let json = "";
  for (let piece; !(piece = await reader.read()).done;) {
    json += piece.value;
    if (json.length > LARGEST) throw new RangeError("too large");
  }
  const { name, text, bases, settings } = JSON.parse(json);
  if (typeof name !== "string" || typeof text !== "string") throw new TypeError("no rules");
  return {
    name: name.slice(-200),
    text: text.replace(/\r\n?/g, "\n"),
    bases: onlyTexts(bases),
    settings: onlyTexts(settings),
  };
}

const onlyTexts = (mapping) =>
  Object.fromEntries(Object.entries(mapping ?? {}).filter(([, text]) => typeof text === "string"));

/** A short name for a link, to file its draft under. Plain http has no `crypto.subtle`. */
export function digest(text) {
  let hash = 0xcbf29ce484222325n; // FNV-1a
  for (const letter of text) {
    hash = BigInt.asUintN(64, (hash ^ BigInt(letter.codePointAt(0))) * 0x100000001b3n);
  }
  return hash.toString(36);
}
