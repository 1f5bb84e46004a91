import { errorNote, link, note } from "./parts.js";

const form = document.querySelector("form"), progress = document.querySelector("#progress");

async function requestJson(path, options) {
  const response = await fetch(new URL(path, location.origin + location.pathname), { headers: { accept: "application/json" }, ...options });
  const body = await response.json();
  if (!response.ok) throw new Error(body.detail);
  return body;
}

async function upload() {
  progress.replaceChildren(note("Uploading…"));
  let job = await requestJson("documents", { method: "POST", body: new FormData(form) });
  while (/^[QR]/.test(job.status)) { // Q:queued or R:running
    progress.replaceChildren(note(`${job.name} is ${job.status.slice(2)}…`));
    await new Promise((resolve) => setTimeout(resolve, 250));
    job = await requestJson(`documents/${job.id}`);
  }
  location.href = `documents/${job.id}/view/${link("document", { source: job.name })}`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  upload().catch((error) => progress.replaceChildren(errorNote(error)));
});
