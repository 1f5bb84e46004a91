import { link, note, trouble } from "./parts.js";

const form = document.querySelector("form"), progress = document.querySelector("#progress");

async function ask(path, options) {
  const response = await fetch(new URL(path, location.origin + location.pathname), { headers: { accept: "application/json" }, ...options });
  const answer = await response.json();
  if (!response.ok) throw new Error(answer.detail);
  return answer;
}

async function upload() {
  progress.replaceChildren(note("Uploading…"));
  let job = await ask("documents", { method: "POST", body: new FormData(form) });
  while (/^[QR]/.test(job.status)) {
    progress.replaceChildren(note(`${job.name} is ${job.status.slice(2)}…`));
    await new Promise((resolve) => setTimeout(resolve, 250));
    job = await ask(`documents/${job.id}`);
  }
  location.href = `documents/${job.id}/view/${link("document", { source: job.name })}`;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  upload().catch((error) => progress.replaceChildren(trouble(error)));
});
