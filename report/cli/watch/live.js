// Keeps a browser tab up to date with `report watch`, and shows the build status in it.

const RECONNECT_DELAY_MILLISECONDS = 300;
const STATUS_REQUEST = "request-status";
const DISCONNECTED = { disconnected: true, running: {} };

const PANEL_HTML = `<style>
  #report-panel { position: fixed; inset: auto 0 0; z-index: 9; pointer-events: none; font: 14px/1.4 system-ui, sans-serif }
  #report-panel > * { pointer-events: auto }
  #report-bar { display: flex; gap: 1em; width: fit-content; max-width: 85%; margin: 0.6em 0.6em 0.6em auto; padding: 0.35em 0.8em;
    color: #222; background: #fff; border: 1px solid #999; border-radius: 0.4em }
  #report-bar.building { background: #fff3c4 }
  #report-bar.disconnected { color: #fff; background: #444 }
  #report-bar:not(.building, .disconnected, :has([href])), #report-status:empty, #report-pdf:not([href]) { display: none }
  #report-status progress { width: 6em; margin-left: 0.5em }
  #report-error { margin: 0; padding: 1em; max-height: 50vh; overflow: auto; font: 14px/1.4 monospace; white-space: pre-wrap;
    color: #fff; background: #8f1500 }
  @media print { #report-panel { display: none } }
</style>
<div id="report-bar"><div id="report-status" role="status"></div><a id="report-pdf" target="_blank">PDF</a></div>`;

// Add the status panel and subscribe to updates. `shownVersion` is the version of the loaded page.
function startLivePreview(shownVersion) {
  document.currentScript.remove();
  const panel = createElement("div", { id: "report-panel", innerHTML: PANEL_HTML });
  document.body.append(panel);
  let latestStatus, updateQueue = Promise.resolve();

  async function applyLatestStatus() {
    if (latestStatus.version && latestStatus.version !== shownVersion) {
      const response = await fetch("/page");
      const version = response.headers.get("Report-Version");
      const newDocument = new DOMParser().parseFromString(await response.text(), "text/html");
      if (version) { // a server that has just started has no page yet
        newDocument.body.append(panel.cloneNode(true)); // so that patching leaves the panel unchanged
        replacePage(newDocument);
        shownVersion = version;
      }
    }
    showStatus(panel, latestStatus, shownVersion);
  }

  subscribeToStatus((status) => {
    latestStatus = status;
    updateQueue = updateQueue.then(applyLatestStatus).catch(console.error);
  });
}

// A browser allows six connections to a host. So one tab connects, and relays each status to the others.
function subscribeToStatus(onStatus) {
  const channel = new BroadcastChannel("report-status");
  let lastServerStatus; // set only in the tab that is connected

  function broadcastStatus(status) {
    lastServerStatus = status;
    channel.postMessage(status);
    onStatus(status);
  }

  function connectToServer() {
    const events = new EventSource("/events");
    events.onmessage = ({ data }) => broadcastStatus(JSON.parse(data));
    events.onerror = () => {
      events.close();
      broadcastStatus(DISCONNECTED);
      setTimeout(connectToServer, RECONNECT_DELAY_MILLISECONDS);
    };
  }

  channel.onmessage = ({ data }) => {
    if (data !== STATUS_REQUEST) onStatus(data);
    else if (lastServerStatus) channel.postMessage(lastServerStatus);
  };
  channel.postMessage(STATUS_REQUEST);
  // The promise never settles, so the lock passes to another tab only when this one closes.
  navigator.locks.request("report-status", () => new Promise(connectToServer));
}

function showStatus(panel, { version, building, disconnected, running, error }, shownVersion) {
  panel.querySelector("#report-bar").className = building ? "building" : disconnected ? "disconnected" : "";

  const status = panel.querySelector("#report-status");
  status.replaceChildren(...Object.entries(running).map(([name, progress]) => createProgressLine(name, progress)));
  if (building) status.prepend(createElement("b", { textContent: shownVersion ? "Rebuilding…" : "Building…" }));
  if (disconnected) status.prepend(createElement("b", { textContent: "Disconnected." }), " Run report watch again.");

  const link = panel.querySelector("#report-pdf");
  if (version) link.href = `/writeup.pdf?page=${shownVersion}`;
  else link.removeAttribute("href"); // the server that built this page has stopped

  const alert = panel.querySelector("#report-error");
  if (disconnected || alert?.textContent === error) return;
  alert?.remove();
  if (error) panel.append(createElement("pre", { id: "report-error", role: "alert", textContent: error }));
}

function createProgressLine(name, { done, total }) {
  const count = done === null ? "running" : total ? `${done} of ${total}` : `${done} done`;
  const line = createElement("div", { textContent: `${name}: ${count}` });
  if (total) line.append(createElement("progress", { max: total, value: done }));
  return line;
}

function createElement(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}
