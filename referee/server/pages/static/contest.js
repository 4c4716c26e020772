// Sends forms without leaving the page, so that a refusal or a lost connection loses no input.
// Every form also works without it.

const LOST = "The connection broke off. Check whether it arrived, and if not, send it again.";

/** Gives the finished request. `fetch` cannot report an upload's progress. */
function send(form) {
  const [request, bar] = [new XMLHttpRequest(), form.querySelector("progress")];
  request.open("POST", form.getAttribute("action"));
  if (bar) {
    bar.hidden = false;
    request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / (total || 1));
  }
  return new Promise((done) => {
    request.onloadend = () => {
      if (bar) bar.hidden = true;
      done(request);
    };
    request.send(new FormData(form));
  });
}

function complain(form, request) {
  const ours = request.getResponseHeader("content-type") === "application/json";
  const other = request.status ? `The server answered ${request.status}. Try again.` : LOST;
  const alert = Object.assign(document.createElement("p"), { className: "alert", role: "alert" });
  alert.textContent = ours ? JSON.parse(request.response).error : other;
  form.append(alert);
}

/** An answer that holds tokens has no address, so it takes the place of this page's content. */
function show(request) {
  const page = new DOMParser().parseFromString(request.response, "text/html");
  if (!page.querySelector("[data-shown-once]")) return location.assign(request.responseURL);
  document.querySelector("main").replaceWith(page.querySelector("main"));
  document.querySelector("[data-shown-once]").focus();
}

document.addEventListener("submit", async (event) => {
  const form = event.target;
  if (!form.hasAttribute("data-in-place")) return;
  event.preventDefault();
  const button = event.submitter ?? form.querySelector("button");
  form.querySelector(".alert")?.remove();
  button.disabled = true;
  const request = await send(form);
  button.disabled = false;
  if (request.status === 200) show(request);
  else complain(form, request);
});

document.addEventListener("click", async ({ target }) => {
  if (!target.matches("[data-copy]")) return;
  const field = target.previousElementSibling;
  field.select();
  // Over plain HTTP there is no clipboard, and the text is left selected.
  if (!navigator.clipboard) return;
  await navigator.clipboard.writeText(field.value);
  target.textContent = "Copied";
});

for (const field of document.querySelectorAll("[data-own-zone]")) {
  field.value = Intl.DateTimeFormat().resolvedOptions().timeZone;
}
