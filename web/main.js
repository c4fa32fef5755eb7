// Checks the browser, downloads the program and starts it.

const NEEDS =
  "Holmberg needs WebGPU and WebAssembly's promise integration. Chrome and Edge from version 137 have both, as do " +
  "Safari from 27 and Firefox from 153 on Windows and macOS. On Linux, WebGPU may have to be turned on.";

function refuse(cause) {
  document.querySelector("#message").textContent = cause;
  document.querySelector("progress").hidden = true;
}

async function download() {
  const [response, bar] = [await fetch("holmberg.bin"), document.querySelector("progress")];
  if (!response.ok) throw new Error(`the host answered ${response.status}`);
  bar.max = Number(response.headers.get("Content-Length")) || 4e6;
  const counted = new TransformStream({
    transform(chunk, next) {
      bar.value += chunk.length;
      next.enqueue(chunk);
    },
  });
  const unpacked = response.body.pipeThrough(counted).pipeThrough(new DecompressionStream("gzip"));
  return new Response(unpacked, { headers: { "Content-Type": "application/wasm" } });
}

async function main() {
  if (!isSecureContext) return refuse("Browsers offer WebGPU only over https, or from localhost.");
  if (!(await navigator.gpu?.requestAdapter())) return refuse(`This browser has no WebGPU.\n\n${NEEDS}`);
  if (!WebAssembly.Suspending) return refuse(`This browser is too old.\n\n${NEEDS}`);
  const [program, host] = await Promise.all([import("./holmberg.js"), import("./host.js")]);
  await Promise.all([program.default({ module_or_path: download() }), host.openStorage()]);
  // The program reads the link once, so one that is pasted into this tab needs a fresh start.
  addEventListener("hashchange", () => location.reload());
  const query = new URLSearchParams(location.search);
  program.start(location.search + location.hash, query.has("verify"), query.has("inspect"));
}

main().catch((error) => refuse(`Holmberg could not be loaded: ${error.message}`));
