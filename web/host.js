// What the program asks of the page. src/platform/browser.rs and src/app/host/page.rs declare these functions.

import { runThread } from "./holmberg.js";

const LARGEST_FILE = 2 ** 28;
const element = (selector) => document.querySelector(selector);
const { info } = await navigator.gpu.requestAdapter();
const notices = [];
let repaint = () => {};

function notify(text) {
  notices.push(text);
  repaint();
}

export const canvas = () => element("canvas");
export const adapterName = () => info.description || `${info.vendor} ${info.architecture}`;
export const takeNotice = () => notices.shift();

export function ready(onChange) {
  repaint = onChange;
  element("#cover").hidden = true;
}

export function fail(cause) {
  if (!element("button").hidden) return;
  element("#message").textContent = `${cause}\n\nYour edits were kept as you made them. Reload to go on.`;
  element("progress").hidden = true;
  element("#cover").hidden = element("button").hidden = false;
  element("button").onclick = () => location.reload();
}

export function report(line) {
  element("#message").textContent = "Checks of this GPU against the CPU";
  element("progress").hidden = true;
  element("pre").append(`${line}\n`);
}

export function showWidgets(json) {
  globalThis.widgets = JSON.parse(json);
}

export function share(fragment) {
  history.replaceState(null, "", `#${fragment}`);
  return `${location.origin}${location.pathname}#${fragment}`;
}

// Threads

const sleepers = new Set();

export const startThread = () => void setTimeout(runThread);
export const wakeThreads = () => sleepers.forEach((wake) => wake());

export function sleep(milliseconds, wakeable) {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, milliseconds);
    if (wakeable) sleepers.add(wake);
    function wake() {
      clearTimeout(timer);
      sleepers.delete(wake);
      resolve();
    }
  });
}

// Files. All are in memory, and those in the data folder are in IndexedDB too.

const files = new Map();
const received = [];
const isStored = (path) => path.startsWith("/data/");
let database;

export async function openStorage() {
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  try {
    const opening = indexedDB.open("holmberg");
    opening.onupgradeneeded = () => opening.result.createObjectStore("files", { keyPath: "path" });
    database = await done(opening);
    for (const file of await done(database.transaction("files").objectStore("files").getAll())) files.set(file.path, file);
  } catch {
    // The first write then fails, and says so.
  }
}

function store(change) {
  const warn = () => notify("This browser's storage is full or turned off, so a reload would lose your work. Save it as a file.");
  try {
    const transaction = database.transaction("files", "readwrite");
    transaction.onabort = warn;
    change(transaction.objectStore("files"));
  } catch {
    warn();
  }
}

export const readFile = (path) => files.get(path)?.bytes;
export const filePaths = () => [...files.keys()];
export const fileAge = (path) => (files.has(path) ? (Date.now() - files.get(path).time) / 1000 : undefined);

export function writeFile(path, view) {
  const file = { path, bytes: view.slice(), time: Date.now() };
  if (isStored(path)) {
    files.set(path, file);
    return store((table) => table.put(file));
  }
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(new Blob([file.bytes])), download: path });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

export function removeFile(path) {
  files.delete(path);
  store((table) => table.delete(path));
}

// A scene may come with the files that it includes, so the scene among several is the one to open.
async function receive(chosen) {
  const large = chosen.find((file) => file.size > LARGEST_FILE);
  if (large) return notify(`${large.name}: a browser opens files of up to 256 MB; the desktop program has no such limit.`);
  for (const path of files.keys()) if (!isStored(path)) files.delete(path);
  for (const file of chosen) {
    const bytes = await file.arrayBuffer().catch(() => undefined);
    if (!bytes) return notify(`${file.name}: it could not be read.`);
    files.set(file.name, { bytes: new Uint8Array(bytes), time: Date.now() });
  }
  if (chosen.length) received.push((chosen.find((file) => file.name.endsWith(".toml")) ?? chosen[0]).name);
  repaint();
}

export const takeFile = () => received.shift();

export function pickFile() {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple: true });
  input.onchange = () => receive([...input.files]);
  input.click();
}

for (const kind of ["dragover", "drop"]) {
  const handle = (event) => {
    event.preventDefault();
    event.stopPropagation();
    if (kind === "drop") receive([...event.dataTransfer.files]);
  };
  addEventListener(kind, handle, { capture: true });
}
