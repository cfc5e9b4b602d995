// Generated from bundle/page by `npm run build:page`. Do not edit.
window.__ModuleLoader__.load({ id: "dsh-repertoire", factory(require) {
const module = { exports: {} };
"use strict";
var __defProp = Object.defineProperty;
var __getOwnPropDesc = Object.getOwnPropertyDescriptor;
var __getOwnPropNames = Object.getOwnPropertyNames;
var __hasOwnProp = Object.prototype.hasOwnProperty;
var __export = (target, all) => {
  for (var name in all)
    __defProp(target, name, { get: all[name], enumerable: true });
};
var __copyProps = (to, from, except, desc) => {
  if (from && typeof from === "object" || typeof from === "function") {
    for (let key2 of __getOwnPropNames(from))
      if (!__hasOwnProp.call(to, key2) && key2 !== except)
        __defProp(to, key2, { get: () => from[key2], enumerable: !(desc = __getOwnPropDesc(from, key2)) || desc.enumerable });
  }
  return to;
};
var __toCommonJS = (mod) => __copyProps(__defProp({}, "__esModule", { value: true }), mod);

// bundle/page/index.jsx
var index_exports = {};
__export(index_exports, {
  apply: () => apply,
  inject: () => inject
});
module.exports = __toCommonJS(index_exports);

// bundle/page/Section.jsx
var import_react10 = require("react");

// bundle/page/core.js
var import_react = require("react");
var RETRY_MS = 2e3;
var CoreContext = (0, import_react.createContext)(
  /** @type {Core} */
  {}
);
var useCore = () => (0, import_react.useContext)(CoreContext);
async function send(rpc, endpoint, payload, signal) {
  const reply = await rpc.call("/repertoire", endpoint, payload, signal);
  const error = reply.error ?? reply.value.error;
  if (error) throw Object.assign(new Error(error.message), { code: error.code });
  return reply.value.result;
}
async function listen(rpc, signal, deliver) {
  let after;
  let wasLost = false;
  while (!signal.aborted) {
    try {
      const { serial, events } = await send(rpc, "events", { after }, signal);
      if (wasLost) deliver({ name: "reconnected" });
      events.forEach(deliver);
      after = serial;
      wasLost = false;
    } catch {
      if (!wasLost && !signal.aborted) deliver({ name: "disconnected" });
      after = void 0;
      wasLost = true;
      await new Promise((done) => setTimeout(done, RETRY_MS));
    }
  }
}
function useConnection(rpc, cwd, t) {
  const [revision, setRevision] = (0, import_react.useState)(0);
  const link = (0, import_react.useMemo)(() => {
    const watchers = /* @__PURE__ */ new Set();
    return {
      watchers,
      call: (
        /** @type {Call} */
        ((name, params, signal) => send(rpc, name, { params, cwd }, signal))
      ),
      refresh: () => setRevision((last) => last + 1),
      onProgress: (
        /** @type {Core['onProgress']} */
        ((listener) => (watchers.add(listener), () => watchers.delete(listener)))
      )
    };
  }, [rpc, cwd]);
  (0, import_react.useEffect)(() => {
    const leaving = new AbortController();
    listen(
      rpc,
      leaving.signal,
      ({ name, payload }) => name === "progress" ? link.watchers.forEach((watcher) => watcher(payload)) : link.refresh()
    );
    window.addEventListener("focus", link.refresh, { signal: leaving.signal });
    return () => leaving.abort();
  }, [rpc, link]);
  return (0, import_react.useMemo)(() => ({ ...link, t, revision }), [link, t, revision]);
}
function useQuery(name, params) {
  const { call, revision } = useCore();
  const [state, setState] = (0, import_react.useState)({});
  const queue = (0, import_react.useRef)(Promise.resolve());
  const encoded = JSON.stringify(params);
  (0, import_react.useEffect)(() => {
    if (revision === void 0) return;
    let wanted = true;
    queue.current = queue.current.then(async () => {
      if (!wanted) return;
      const next = params && await call(name, params).then(
        (data) => ({ data }),
        (error) => ({ error })
      );
      setState(next ?? {});
    });
    return () => void (wanted = false);
  }, [call, revision, name, encoded]);
  return state;
}
function useAction() {
  const { call, refresh, onProgress } = useCore();
  const [state, setState] = (0, import_react.useState)(
    /** @type {{ running?: Operation, error?: Fault, progress?: Progress, cancel?(): void }} */
    {}
  );
  async function run(name, params) {
    const controller = new AbortController();
    const started = { running: name, cancel: () => controller.abort() };
    setState(started);
    const stop = onProgress((progress) => progress.operation === name && setState({ ...started, progress }));
    try {
      const result = await call(name, params, controller.signal);
      setState({});
      return result;
    } catch (error) {
      setState(controller.signal.aborted ? {} : { error: (
        /** @type {Error} */
        error
      ) });
    } finally {
      stop();
      refresh();
    }
  }
  return { ...state, busy: state.running !== void 0, run, clear: () => setState({}) };
}

// bundle/page/Memory.jsx
var import_react4 = require("react");

// bundle/page/parts.jsx
var import_dsh_client_ui_primitives = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react2 = require("react");
var import_jsx_runtime = require("react/jsx-runtime");
var PAGE = 30;
var said = (text) => text.split(/`([^`]+)`/).map((part, index) => index % 2 ? /* @__PURE__ */ (0, import_jsx_runtime.jsx)("code", { children: part }, index) : part);
function translation(t, name) {
  const text = t(
    /** @type {import('./words.js').Word} */
    name
  );
  return text === name ? void 0 : text;
}
function Message({ name, children }) {
  const gist = translation(useCore().t, name);
  if (!gist) return said(children);
  return /* @__PURE__ */ (0, import_jsx_runtime.jsxs)(import_jsx_runtime.Fragment, { children: [
    said(gist),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("span", { className: "rp-detail", lang: "en", children: said(children) })
  ] });
}
var Failure = ({ children: fault }) => fault && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "rp-failure", role: "alert", children: /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Message, { name: `code.${fault.code}`, children: fault.message }) });
var Empty = ({ children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "rp-empty", children });
var Badge = ({ tone, children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)("span", { className: "rp-badge", "data-tone": tone, children });
var Action = ({ busy, onClick, ...rest }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.Button, { variant: "outline", size: "sm", "aria-disabled": busy, onClick: busy ? void 0 : onClick, ...rest });
var SearchBox = ({ label, value, onChange }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(
  import_dsh_client_ui_primitives.Input,
  {
    type: "search",
    className: "rp-grow",
    icon: /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.IconSearchOutline16, {}),
    "aria-label": label,
    placeholder: label,
    value,
    onChange: (event) => onChange(event.target.value)
  }
);
var Switch = ({ label, checked, busy, id, onChange }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)(
  "button",
  {
    type: "button",
    id,
    className: "rp-switch",
    role: "switch",
    "aria-label": label,
    "aria-checked": checked,
    "aria-disabled": busy,
    onClick: () => busy || onChange(!checked)
  }
);
function Outcome({ action: { busy, progress, error, cancel } }) {
  const { t } = useCore();
  if (!busy) return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Failure, { children: error });
  return /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("div", { className: "rp-progress", role: "status", children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("progress", { value: progress?.total ? (progress.done ?? 0) / progress.total : void 0, "aria-label": t("working") }),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)("span", { className: "rp-muted rp-grow", children: progress?.message ?? t("working") }),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Action, { variant: "ghost", onClick: cancel, children: t("cancel") })
  ] });
}
function Card({ title, badges, summary, aside, footer, children }) {
  const [open, setOpen] = (0, import_react2.useState)(false);
  return /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("li", { className: "rp-card", children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("div", { className: "rp-card-top", children: [
      /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("button", { type: "button", className: "rp-card-head", "aria-expanded": open, onClick: () => setOpen(!open), children: [
        /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("span", { className: "rp-grow", children: [
          /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("span", { className: "rp-line", children: [
            /* @__PURE__ */ (0, import_jsx_runtime.jsx)("strong", { children: title }),
            badges
          ] }),
          summary && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("span", { className: "rp-summary", children: summary })
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime.jsx)(import_dsh_client_ui_primitives.IconChevronDownOutline14, { className: "rp-chevron" })
      ] }),
      aside
    ] }),
    footer,
    open && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("div", { className: "rp-card-body rp-stack", children })
  ] });
}
var Group = ({ title, children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("section", { className: "rp-group", "aria-label": title, children: [
  /* @__PURE__ */ (0, import_jsx_runtime.jsx)("h3", { children: title }),
  children
] });
var Verbatim = ({ label, children }) => /* @__PURE__ */ (0, import_jsx_runtime.jsx)("pre", { className: "rp-verbatim", role: "region", "aria-label": label, tabIndex: 0, children });
var Diff = ({
  label,
  text,
  signOf = (line) => /^(--- a|\+\+\+ b|[-+]{3} )\//.test(line) ? "@" : line[0]
}) => /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("div", { children: [
  /* @__PURE__ */ (0, import_jsx_runtime.jsx)("p", { className: "rp-muted", children: label }),
  /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Verbatim, { label, children: linesOf(text).map((line, index) => /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("span", { className: "rp-diff", "data-sign": signOf(line), children: [
    line,
    "\n"
  ] }, index)) })
] });
var linesOf = (text) => text.trimEnd().split(/\r?\n/);
function More({ shown, count, onMore }) {
  const { t } = useCore();
  return shown < count && /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Action, { className: "rp-more", onClick: onMore, children: t("more") });
}
function Findings({ findings }) {
  const { t } = useCore();
  if (findings.length === 0) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Group, { title: t("findings"), children: findings.map(({ rule: rule2, severity, message, path, line }, index) => /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("p", { children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Badge, { tone: severity === "fatal" ? "error" : "warning", children: rule2 }),
    " ",
    line && /* @__PURE__ */ (0, import_jsx_runtime.jsx)("code", { className: "rp-muted", children: `${path.split(/[\\/]/).at(-1)}:${line} ` }),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Message, { name: `rule.${rule2}`, children: message })
  ] }, index)) });
}
function AddressForm({ label, verb, busy, onSubmit }) {
  const [address, setAddress] = (0, import_react2.useState)("");
  async function submit(event) {
    event.preventDefault();
    if (!busy && address.trim() && await onSubmit(address)) setAddress("");
  }
  return /* @__PURE__ */ (0, import_jsx_runtime.jsxs)("form", { className: "rp-row", onSubmit: submit, children: [
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)(
      import_dsh_client_ui_primitives.Input,
      {
        className: "rp-grow",
        "aria-label": label,
        placeholder: label,
        spellCheck: false,
        value: address,
        onChange: (event) => setAddress(event.target.value)
      }
    ),
    /* @__PURE__ */ (0, import_jsx_runtime.jsx)(Action, { type: "submit", variant: "primary", busy: busy || !address.trim(), children: verb })
  ] });
}

// bundle/page/Drafts.jsx
var import_jsx_runtime2 = require("react/jsx-runtime");
function Drafts({ clusters }) {
  const { t } = useCore();
  const action = useAction();
  const { data, error } = useQuery("memory.skill_list", {});
  const skills = data ? [...data.drafts, ...data.enabled].sort((first, second) => first.name.localeCompare(second.name)) : [];
  if (skills.length === 0 && clusters.length === 0) return /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Failure, { children: error });
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)(Group, { title: t("drafts"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("ul", { className: "rp-list", children: skills.map((skill) => /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(DraftCard, { skill }, skill.path)) }),
    clusters.map(({ title, count, ids }) => /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)("div", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime2.jsx)("span", { className: "rp-muted rp-grow", children: t("drafts.cluster", { title, count }) }),
      /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Action, { busy: action.busy, onClick: () => action.run("memory.skill_draft", { ids }), children: t("drafts.draft") })
    ] }, ids[0])),
    /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Failure, { children: action.error })
  ] });
}
function DraftCard({ skill: { name, stage, description, content, findings } }) {
  const { t } = useCore();
  const action = useAction();
  const verb = stage === "draft" ? "promote" : "demote";
  return /* @__PURE__ */ (0, import_jsx_runtime2.jsxs)(
    Card,
    {
      title: name,
      badges: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Badge, { tone: stage === "draft" ? void 0 : "info", children: t(`stage.${stage}`) }),
      summary: description,
      aside: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(
        Action,
        {
          "aria-label": `${t(verb)} ${name}`,
          busy: action.busy,
          onClick: () => action.run(`memory.skill_${verb}`, { name }),
          children: t(verb)
        }
      ),
      footer: /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Failure, { children: action.error }),
      children: [
        /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Verbatim, { label: name, children: content }),
        /* @__PURE__ */ (0, import_jsx_runtime2.jsx)(Findings, { findings })
      ]
    }
  );
}

// bundle/page/MemoryRemote.jsx
var import_react3 = require("react");
var import_jsx_runtime3 = require("react/jsx-runtime");
function MemoryRemote({ status }) {
  const { t } = useCore();
  const action = useAction();
  const [changing, setChanging] = (0, import_react3.useState)(false);
  const [synced, setSynced] = (0, import_react3.useState)(
    /** @type {import('../../index.js').Result<'memory.sync'> | undefined} */
    void 0
  );
  const [kept, setKept] = (0, import_react3.useState)(
    /** @type {string[]} */
    []
  );
  const conflicts = useQuery("memory.conflicts", status?.conflicts.length ? {} : void 0).data?.conflicts ?? [];
  function settled(copy) {
    action.clear();
    if (copy) setKept([...kept, copy]);
  }
  async function connect(url) {
    const result = await action.run("memory.connect", { url });
    setSynced(result);
    setChanging(!result);
    return result;
  }
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(import_jsx_runtime3.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("section", { className: "rp-panel", "aria-label": t("remote"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("div", { className: "rp-row", children: [
        /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("span", { className: "rp-grow", children: status?.remote ? /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("code", { children: status.remote }) : t("remote.none") }),
        status?.remote && /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(import_jsx_runtime3.Fragment, { children: [
          /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Action, { variant: "ghost", "aria-expanded": changing, onClick: () => setChanging(!changing), children: t("remote.change") }),
          /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(
            Action,
            {
              variant: "primary",
              busy: action.busy,
              onClick: async () => setSynced(await action.run("memory.sync", {})),
              children: t("remote.sync")
            }
          )
        ] })
      ] }),
      status?.remote && /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("p", { className: "rp-muted", role: "status", children: [
        t("remote.state", { ahead: status.ahead, behind: status.behind }),
        synced && ` · ${t("remote.synced", { ...synced })}`
      ] }),
      (!status?.remote || changing) && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(AddressForm, { label: t("remote.address"), verb: t("remote.connect"), busy: action.busy, onSubmit: connect }),
      !(action.error?.code === "conflict" && status?.conflicts.length) && /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Outcome, { action }),
      kept.map((path) => /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("p", { className: "rp-muted", children: [
        t("report.kept"),
        " ",
        /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("code", { children: path })
      ] }, path))
    ] }),
    status && conflicts.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)(Group, { title: t("conflicts"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("p", { role: "alert", children: t("conflicts.about") }),
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("ul", { className: "rp-list", children: conflicts.map((conflict) => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Conflict, { conflict, repository: status.path, onSettled: settled }, conflict.path)) })
    ] })
  ] });
}
function Conflict({ conflict, repository, onSettled }) {
  const { t } = useCore();
  const action = useAction();
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("li", { className: "rp-note rp-stack", children: [
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("strong", { children: conflict.path.split("/").at(-1) }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Side, { label: t("side.ours"), text: conflict.ours, other: conflict.theirs }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Side, { label: t("side.theirs"), text: conflict.theirs, other: conflict.ours }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsxs)("p", { className: "rp-muted", children: [
      t("conflicts.byHand"),
      " ",
      /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("code", { children: `${repository}/${conflict.path}` })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)("div", {
      className: "rp-line",
      /** @type {const} */
      children: ["ours", "theirs", "both", "edited"].map((strategy) => /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(
        Action,
        {
          busy: action.busy,
          onClick: async () => {
            const result = await action.run("memory.resolve", { path: conflict.path, strategy });
            if (result) onSettled(result.kept);
          },
          children: t(`take.${strategy}`)
        },
        strategy
      ))
    }),
    /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Failure, { children: action.error })
  ] });
}
function Side({ label, text, other }) {
  const { t } = useCore();
  const shared = new Set(linesOf(other ?? ""));
  const signOf = (line) => text === null ? "-" : shared.has(line) ? void 0 : "+";
  return /* @__PURE__ */ (0, import_jsx_runtime3.jsx)(Diff, { label, text: text ?? t("side.removed"), signOf });
}

// bundle/page/Memory.jsx
var import_jsx_runtime4 = require("react/jsx-runtime");
var STATES = (
  /** @type {const} */
  ["active", "forgotten", "superseded", "expired"]
);
function Memory() {
  const { t } = useCore();
  const { data: status, error } = useQuery("memory.status", {});
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_jsx_runtime4.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Failure, { children: error }),
    status?.enabled === false && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("p", { className: "rp-muted", children: said(t("memory.off")) }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(MemoryRemote, { status }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Drafts, { clusters: status?.clusters ?? [] }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Records, {})
  ] });
}
function Records() {
  const { t } = useCore();
  const [query, setQuery] = (0, import_react4.useState)("");
  const [state, setState] = (0, import_react4.useState)(
    /** @type {MemoryRecord['status']} */
    "active"
  );
  const [limit, setLimit] = (0, import_react4.useState)(PAGE);
  const isSearching = query.trim() !== "";
  const timeline = useQuery("memory.timeline", { status: state, limit });
  const found = useQuery("memory.recall", isSearching ? { query, limit: limit + 1 } : void 0);
  const ranked = isSearching ? found.data?.items : void 0;
  const items = ranked?.slice(0, limit) ?? timeline.data?.items;
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(Group, { title: t("memory.timeline"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(
        SearchBox,
        {
          label: t("memory.search"),
          value: query,
          onChange: (text) => (setQuery(text), setState("active"), setLimit(PAGE))
        }
      ),
      /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(
        "select",
        {
          "aria-label": t("memory.state"),
          value: state,
          onChange: ({ target }) => (setState(STATES[target.selectedIndex]), setQuery(""), setLimit(PAGE)),
          children: STATES.map((name) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("option", { value: name, children: t(`state.${name}`) }, name))
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Failure, { children: timeline.error ?? found.error }),
    timeline.data?.broken.map(({ path, reason }) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Failure, { children: { code: "damaged", message: `${path}: ${reason}` } }, path)),
    items?.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Empty, { children: said(t(isSearching || state !== "active" ? "memory.unmatched" : "memory.none")) }),
    /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("ul", { className: "rp-list", "aria-label": t("memory.timeline"), children: items?.map((record) => /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(RecordCard, { record }, record.path)) }),
    items && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(
      More,
      {
        shown: items.length,
        count: ranked?.length ?? timeline.data?.count ?? 0,
        onMore: () => setLimit(limit + PAGE)
      }
    )
  ] });
}
function RecordCard({ record }) {
  const { t } = useCore();
  const action = useAction();
  const { id, kind, title, status, project, created_at } = record;
  const verb = status === "forgotten" ? "restore" : "forget";
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(
    Card,
    {
      title,
      badges: /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)(import_jsx_runtime4.Fragment, { children: [
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Badge, { tone: kind === "warning" ? "warning" : void 0, children: t(`kind.${kind}`) }),
        !project && /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Badge, { tone: "info", children: t("memory.global") })
      ] }),
      summary: [
        created_at && new Date(created_at).toLocaleString(t("locale"), { dateStyle: "medium", timeStyle: "short" }),
        project,
        ...record.tags.map((tag) => `#${tag}`)
      ].filter(Boolean).join(" · "),
      aside: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(
        Action,
        {
          "aria-label": `${t(verb)} ${title}`,
          busy: action.busy,
          onClick: () => action.run(`memory.${verb}`, { id }),
          children: t(verb)
        }
      ),
      footer: /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Failure, { children: action.error }),
      children: [
        /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Content, { record }),
        project && status === "active" && /* @__PURE__ */ (0, import_jsx_runtime4.jsxs)("div", { className: "rp-row", children: [
          /* @__PURE__ */ (0, import_jsx_runtime4.jsx)("span", { className: "rp-muted rp-grow", children: t("memory.local") }),
          /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Action, { busy: action.busy, onClick: () => action.run("memory.scope", { id, global: true }), children: t("memory.makeGlobal") })
        ] })
      ]
    }
  );
}
function Content({ record }) {
  const whole = useQuery("memory.show", record.truncated ? { id: record.id } : void 0);
  return /* @__PURE__ */ (0, import_jsx_runtime4.jsx)(Verbatim, { label: record.title, children: (whole.data ?? record).content });
}

// bundle/page/Settings.jsx
var import_dsh_client_ui_primitives2 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react5 = require("react");

// bundle/page/SearchModel.jsx
var import_jsx_runtime5 = require("react/jsx-runtime");
function SearchModel() {
  const { t } = useCore();
  const action = useAction();
  const { data: model, error } = useQuery("model.status", {});
  const isWhole = model?.installed && !model.problem && model.embedded === model.skills;
  return /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("section", { className: "rp-panel", "aria-label": t("model"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime5.jsxs)("div", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("h3", { className: "rp-grow", children: t("model") }),
      model?.installed && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Action, { busy: action.busy, onClick: () => action.run("model.remove", {}), children: t("remove") }),
      model && !isWhole && /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Action, { variant: "primary", busy: action.busy, onClick: () => action.run("model.install", {}), children: t(model.installed ? "model.finish" : "model.install") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime5.jsx)("p", { className: "rp-muted", children: model?.installed ? t("model.state", {
      name: model.name ?? "?",
      embedded: model.embedded.toLocaleString(),
      skills: model.skills.toLocaleString()
    }) : t("model.about") }),
    /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Failure, { children: model?.problem ? { code: "damaged", message: model.problem } : error }),
    /* @__PURE__ */ (0, import_jsx_runtime5.jsx)(Outcome, { action })
  ] });
}

// bundle/page/Settings.jsx
var import_jsx_runtime6 = require("react/jsx-runtime");
function Settings() {
  const { t } = useCore();
  const { data, error } = useQuery("config.show", {});
  return /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)(import_jsx_runtime6.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(SearchModel, {}),
    /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Failure, { children: error }),
    data && /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)(Group, { title: t("settings.keys"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("p", { className: "rp-muted", children: t("settings.file", { file: data.file }) }),
      data.settings.map((setting) => /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Field, { setting }, setting.key))
    ] })
  ] });
}
var asText = (value) => typeof value === "string" ? value : value === null ? "" : JSON.stringify(value);
function Field({ setting: { key: key2, value, origin, description, schema, secret } }) {
  const { t } = useCore();
  const action = useAction();
  const [draft, setDraft] = (0, import_react5.useState)(
    /** @type {string | undefined} */
    void 0
  );
  const id = (0, import_react5.useId)();
  const choices = (
    /** @type {{ enum?: string[] }} */
    schema.enum
  );
  async function save(next) {
    if (await action.run("config.set", { key: key2, value: next })) setDraft(void 0);
  }
  return /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)(
    "form",
    {
      className: "rp-field",
      "aria-label": key2,
      onSubmit: (event) => (event.preventDefault(), draft === void 0 || save(draft || void 0)),
      children: [
        /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("div", { className: "rp-row", children: [
          /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("label", { htmlFor: id, children: key2 }),
          /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Badge, { tone: origin === "default" ? void 0 : "info", children: t(`origin.${origin}`) }),
          /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("span", { className: "rp-grow" }),
          origin === "file" && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Action, { variant: "ghost", onClick: () => save(void 0), children: t(secret ? "remove" : "reset") }),
          typeof value === "boolean" && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Switch, { id, label: key2, checked: value, busy: action.busy, onChange: save }),
          choices && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("select", { id, value: asText(value), onChange: (event) => save(event.target.value), children: choices.map((choice) => /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("option", { children: choice }, choice)) })
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("p", { className: "rp-muted", children: said(translation(t, `key.${key2}`) ?? description) }),
        typeof value !== "boolean" && !choices && /* @__PURE__ */ (0, import_jsx_runtime6.jsxs)("div", { className: "rp-row", children: [
          /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(
            import_dsh_client_ui_primitives2.Input,
            {
              id,
              className: "rp-grow",
              type: secret ? "password" : "text",
              autoComplete: secret ? "new-password" : "off",
              spellCheck: false,
              placeholder: t(secret && origin !== "default" ? "secret.set" : "unset"),
              value: draft ?? asText(value),
              "aria-invalid": action.error !== void 0,
              "aria-describedby": `${id}-failure`,
              onChange: (event) => (setDraft(event.target.value), action.clear())
            }
          ),
          draft !== void 0 && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Action, { type: "submit", variant: "primary", children: t("save") })
        ] }),
        (origin === "option" || origin === "environment") && /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("p", { className: "rp-muted", children: t("settings.overridden") }),
        /* @__PURE__ */ (0, import_jsx_runtime6.jsx)("div", { id: `${id}-failure`, children: /* @__PURE__ */ (0, import_jsx_runtime6.jsx)(Failure, { children: action.error }) })
      ]
    }
  );
}

// bundle/page/Skills.jsx
var import_react7 = require("react");

// bundle/page/SkillCard.jsx
var import_dsh_client_ui_primitives3 = require("@deepseek-ai/dsh-client-ui-primitives");
var import_react6 = require("react");
var import_jsx_runtime7 = require("react/jsx-runtime");
var HOSTS = { repertoire: "Repertoire", claude_code: "Claude Code", codex: "Codex" };
var DOTS = (
  /** @type {const} */
  { loads: "done", unknown: "warning", hidden: "warning", no: "error" }
);
function SkillCard({ skill }) {
  const { t } = useCore();
  const action = useAction();
  const enabled = skill.state !== "disabled";
  const enable = (on) => action.run(on ? "skill.enable" : "skill.disable", { name: skill.id });
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
    Card,
    {
      title: skill.name,
      badges: /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(import_jsx_runtime7.Fragment, { children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Badge, { children: skill.zone }),
        skill.hot && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Badge, { tone: "info", children: "HOT" }),
        !skill.model_invocable && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Badge, { children: t("skill.userOnly") }),
        !enabled && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Badge, { tone: "warning", children: t("skill.disabled") })
      ] }),
      summary: skill.description,
      aside: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
        Switch,
        {
          label: t("skill.enable", { name: skill.name }),
          checked: enabled,
          busy: action.busy,
          onChange: enable
        }
      ),
      footer: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Failure, { children: action.error }),
      children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Details, { id: skill.id })
    }
  );
}
function Details({ id }) {
  const { t } = useCore();
  const action = useAction();
  const { data: skill, error } = useQuery("skill.inspect", { name: id });
  if (!skill) return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Failure, { children: error });
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(import_jsx_runtime7.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("p", { className: "rp-muted", children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("code", { children: skill.path }),
      " · ",
      t("skill.uses", { count: skill.uses.toLocaleString() })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("label", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { className: "rp-grow", children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("strong", { children: "HOT" }),
        " ",
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { className: "rp-muted", children: t("skill.hot") })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
        Switch,
        {
          label: "HOT",
          checked: skill.hot,
          busy: action.busy,
          onChange: (on) => action.run(on ? "hot.add" : "hot.remove", { name: id })
        }
      )
    ] }),
    typeof skill.trusted === "boolean" && /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("label", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { className: "rp-grow", children: [
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("strong", { children: t("skill.trust") }),
        " ",
        /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { className: "rp-muted", children: t("skill.trust.about") })
      ] }),
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
        Switch,
        {
          label: t("skill.trust"),
          checked: skill.trusted,
          busy: action.busy,
          onChange: (on) => action.run(on ? "trust.add" : "trust.remove", { name: id })
        }
      )
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Failure, { children: action.error }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
      "div",
      {
        className: "rp-prose",
        role: "region",
        "aria-label": t("skill.text"),
        tabIndex: 0,
        dangerouslySetInnerHTML: { __html: skill.html }
      }
    ),
    skill.files.length > 0 && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Files, { id, files: skill.files }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Findings, { findings: skill.findings }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Verdicts, { hosts: skill.hosts })
  ] });
}
function Files({ id, files }) {
  const { t } = useCore();
  const [path, setPath] = (0, import_react6.useState)("");
  const { data, error } = useQuery("skill.peek", path ? { name: id, path } : void 0);
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)(Group, { title: t("skill.files"), children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("div", { className: "rp-line rp-files", children: files.map((file) => /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(
      import_dsh_client_ui_primitives3.Pill,
      {
        title: file,
        active: file === path,
        "aria-pressed": file === path,
        onClick: () => setPath(file === path ? "" : file),
        children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("span", { children: file })
      },
      file
    )) }),
    error?.code === "not_text" ? /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("p", { className: "rp-muted", children: t("skill.binary") }) : /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Failure, { children: error }),
    data && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Verbatim, { label: data.path, children: data.content })
  ] });
}
function Verdicts({ hosts }) {
  const { t } = useCore();
  return /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Group, { title: t("skill.hosts"), children: /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("dl", { className: "rp-verdicts", children: hosts.map(({ host, verdict: verdict2, cause, fix, elsewhere }) => /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("div", { children: [
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("dt", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(import_dsh_client_ui_primitives3.StateDot, { state: elsewhere ? "warning" : DOTS[verdict2] }),
      host === "dsh" ? t("skill.plainDsh") : HOSTS[host]
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("dd", { children: [
      t(`verdict.${verdict2}`),
      cause && /* @__PURE__ */ (0, import_jsx_runtime7.jsxs)("span", { className: "rp-muted", children: [
        " ",
        "· ",
        elsewhere ? /* @__PURE__ */ (0, import_jsx_runtime7.jsx)(Message, { name: "verdict.elsewhere", children: cause }) : said(cause)
      ] }),
      fix && /* @__PURE__ */ (0, import_jsx_runtime7.jsx)("p", { className: "rp-muted", children: said(t("fix", { fix })) })
    ] })
  ] }, host)) }) });
}

// bundle/page/Skills.jsx
var import_jsx_runtime8 = require("react/jsx-runtime");
var FIRST_PROBLEMS = 3;
function Skills() {
  const { t } = useCore();
  const [query, setQuery] = (0, import_react7.useState)("");
  const [zone, setZone] = (0, import_react7.useState)("");
  const [limit, setLimit] = (0, import_react7.useState)(PAGE);
  const isSearching = query.trim() !== "";
  const listing = useQuery("catalog.ls", { zone: zone || void 0, limit });
  const found = useQuery(
    "catalog.search",
    isSearching ? { query, zone: zone || void 0, limit: limit + 1 } : void 0
  );
  const ranked = isSearching ? found.data?.items : void 0;
  const items = ranked?.slice(0, limit) ?? listing.data?.items;
  const zones = /* @__PURE__ */ new Map();
  for (const { name, count } of listing.data?.zones ?? [])
    if (count > 0 || name === zone) zones.set(name, (zones.get(name) ?? 0) + count);
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(import_jsx_runtime8.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(MenuCost, {}),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(SearchBox, { label: t("skills.search"), value: query, onChange: (text) => (setQuery(text), setLimit(PAGE)) }),
      /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("select", { "aria-label": t("zone"), value: zone, onChange: (event) => (setZone(event.target.value), setLimit(PAGE)), children: [
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("option", { value: "", children: t("zone.all") }),
        [...zones].map(([name, count]) => /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("option", { value: name, children: [
          name,
          " (",
          count.toLocaleString(),
          ")"
        ] }, name))
      ] })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Failure, { children: listing.error ?? found.error }),
    listing.data && !isSearching && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Problems, { listing: listing.data, zone }),
    isSearching && !ranked && !found.error && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("p", { className: "rp-muted", role: "status", children: t("skills.searching") }),
    items?.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Empty, { children: t(isSearching ? "skills.unmatched" : "skills.none") }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("ul", { className: "rp-list", "aria-label": t("skills"), children: items?.map((skill) => /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(SkillCard, { skill }, skill.id)) }),
    items && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(
      More,
      {
        shown: items.length,
        count: ranked?.length ?? listing.data?.count ?? 0,
        onMore: () => setLimit(limit + PAGE)
      }
    )
  ] });
}
function MenuCost() {
  const { t } = useCore();
  const [open, setOpen] = (0, import_react7.useState)(false);
  const menu = useQuery("catalog.status", {}).data?.menu;
  const figures = Object.fromEntries(Object.entries(menu ?? {}).map(([key2, value]) => [key2, value.toLocaleString()]));
  const share = menu ? Math.min(1, menu.chars / (menu.full_chars || 1)) : 0;
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "rp-panel", children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("div", { className: "rp-row", children: [
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "rp-grow", children: menu ? t(menu.chars < menu.full_chars ? "menu.cost" : "menu.whole", figures) : "…" }),
      /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Action, { "aria-expanded": open, onClick: () => setOpen(!open), children: t(open ? "menu.hide" : "menu.show") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("div", { className: "rp-meter", role: "meter", "aria-label": t("menu.share"), "aria-valuenow": Math.round(share * 100), children: /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("div", { style: { width: `${share * 100}%` } }) }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "rp-muted", children: menu ? t("menu.parts", figures) : "…" }),
    open && /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Verbatim, { label: t("menu.text"), children: menu?.menu })
  ] });
}
function Problems({ listing: { broken, shadows }, zone }) {
  const { t } = useCore();
  const [limit, setLimit] = (0, import_react7.useState)(FIRST_PROBLEMS);
  const problems = [...broken, ...shadows].filter((problem) => !zone || problem.zone === zone);
  if (problems.length === 0) return null;
  return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)(Group, { title: t("problems", { count: problems.length.toLocaleString() }), children: [
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("ul", { className: "rp-list", children: problems.slice(0, limit).map((problem) => {
      const isBroken = "reason" in problem;
      return /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("li", { className: "rp-note", children: [
        /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("span", { className: "rp-line", children: [
          /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("strong", { children: problem.name }),
          /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Badge, { tone: isBroken ? "error" : "warning", children: t(isBroken ? "broken" : "shadowed") })
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsxs)("code", { className: "rp-muted", children: [
          problem.path,
          isBroken && problem.line ? `:${problem.line}` : ""
        ] }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { children: isBroken ? /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(Message, { name: `rule.${problem.rule}`, children: problem.reason }) : t("shadowed.cause", { path: problem.shadowed_by_path }) }),
        /* @__PURE__ */ (0, import_jsx_runtime8.jsx)("span", { className: "rp-muted", children: said(t("fix", { fix: isBroken ? problem.fix : t("shadowed.fix", { id: problem.id }) })) })
      ] }, problem.path);
    }) }),
    /* @__PURE__ */ (0, import_jsx_runtime8.jsx)(More, { shown: limit, count: problems.length, onMore: () => setLimit(limit + PAGE) })
  ] });
}

// bundle/page/Sources.jsx
var import_react9 = require("react");

// bundle/page/SourceReport.jsx
var import_react8 = require("react");
var import_jsx_runtime9 = require("react/jsx-runtime");
var TONES = { missing: "warning", absent: "warning", conflict: "error", failed: "error" };
function SourceReport({ report, children }) {
  const { t } = useCore();
  const [limit, setLimit] = (0, import_react8.useState)(PAGE);
  const items = report.items.filter(({ status }) => status !== "unchanged");
  const title = t(report.applied ? "report.done" : "report.preview");
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("section", { className: "rp-stack", "aria-label": title, children: [
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "rp-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("h3", { className: "rp-grow", role: "status", children: items.length === 0 && report.ok ? t("report.current") : title }),
      children
    ] }),
    report.sources.map(({ source, error }) => /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Failure, { children: error }, source)),
    report.notes.map((note) => /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("p", { className: "rp-muted", children: said(note) }, note)),
    items.slice(0, limit).map((item) => /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Item, { item }, item.id)),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(More, { shown: limit, count: items.length, onMore: () => setLimit(limit + PAGE) })
  ] });
}
function Item({ item }) {
  const { t } = useCore();
  return /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("div", { className: "rp-group", children: [
    /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("span", { className: "rp-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("strong", { children: item.name }),
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Badge, { tone: TONES[item.status] ?? "info", children: t(`status.${item.status}`) }),
      item.scripts.length > 0 && !item.trusted && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Badge, { tone: "warning", children: t(item.trust_lapsed ? "report.lapsed" : "report.scripts") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Failure, { children: item.error }),
    item.moved && /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("p", { className: "rp-muted", children: [
      t("report.moved"),
      " ",
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("code", { children: item.moved.to })
    ] }),
    item.kept.map((path) => /* @__PURE__ */ (0, import_jsx_runtime9.jsxs)("p", { className: "rp-muted", children: [
      t("report.kept"),
      " ",
      /* @__PURE__ */ (0, import_jsx_runtime9.jsx)("code", { children: path })
    ] }, path)),
    item.diff && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Diff, { label: t("report.theirs"), text: item.diff }),
    item.local_diff && /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Diff, { label: t("report.ours"), text: item.local_diff }),
    /* @__PURE__ */ (0, import_jsx_runtime9.jsx)(Findings, { findings: item.findings })
  ] });
}

// bundle/page/Sources.jsx
var import_jsx_runtime10 = require("react/jsx-runtime");
function Sources() {
  const { t } = useCore();
  const action = useAction();
  const { data, error } = useQuery("source.list", {});
  const [report, setReport] = (0, import_react9.useState)(
    /** @type {MaybeReport} */
    void 0
  );
  async function install(source) {
    setReport(void 0);
    const result = await action.run("source.install", { source: source.trim() });
    setReport(result);
    return result?.ok;
  }
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(import_jsx_runtime10.Fragment, { children: [
    /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("section", { className: "rp-panel", "aria-label": t("install"), children: [
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(AddressForm, { label: t("install.address"), verb: t("install"), busy: action.busy, onSubmit: install }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("p", { className: "rp-muted", children: t("install.about") }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Outcome, { action })
    ] }),
    report && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(SourceReport, { report, children: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { variant: "ghost", onClick: () => setReport(void 0), children: t("dismiss") }) }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Failure, { children: error }),
    data?.items.length === 0 && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Empty, { children: t("sources.none") }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("ul", { className: "rp-list", "aria-label": t("sources"), children: data?.items.map((source) => /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(SourceCard, { source, onRemoved: setReport }, `${source.project} ${source.source}`)) })
  ] });
}
function SourceCard({ source: { source, project, ref, commit, skills }, onRemoved }) {
  const { t } = useCore();
  const action = useAction();
  const [report, setReport] = (0, import_react9.useState)(
    /** @type {MaybeReport} */
    void 0
  );
  const [limit, setLimit] = (0, import_react9.useState)(PAGE);
  const [confirming, setConfirming] = (0, import_react9.useState)(false);
  const previewed = (...statuses) => report?.applied === false && report.items.some(({ status }) => statuses.includes(status));
  const update = async (extent) => setReport(await action.run("source.update", { source, project, ...extent }));
  const preview = async () => setReport(await action.run("source.reconcile", { source, project, diff: true }));
  const remove = async () => onRemoved(await action.run("source.remove", { source, project }));
  const footer = /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("div", { className: "rp-card-foot rp-stack", children: [
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Outcome, { action }),
    report && /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(SourceReport, { report, children: [
      previewed("changed", "conflict", "absent") && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { variant: "primary", busy: action.busy, onClick: () => update({}), children: t("update.apply") }),
      previewed("new") && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { busy: action.busy, onClick: () => update({ new: true }), children: t("update.new") }),
      previewed("missing") && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { busy: action.busy, onClick: () => update({ prune: true }), children: t("update.prune") }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { variant: "ghost", onClick: () => setReport(void 0), children: t("dismiss") })
    ] }),
    skills.filter(({ conflicts }) => conflicts.length > 0).map((skill) => /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Conflict2, { skill, project, onSettled: setReport }, skill.id))
  ] });
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)(
    Card,
    {
      title: source,
      badges: project && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Badge, { children: t("sources.project") }),
      summary: [t("sources.count", { count: skills.length.toLocaleString() }), ref, commit?.slice(0, 7)].filter(Boolean).join(" · "),
      aside: /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { busy: action.busy, onClick: preview, children: t("update.check") }),
      footer,
      children: [
        skills.slice(0, limit).map(({ id, name, state, trusted }) => /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("div", { className: "rp-row", children: [
          /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { children: name }),
          state === "missing" && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Badge, { tone: "warning", children: t("status.missing") }),
          trusted && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Badge, { tone: "info", children: t("sources.trusted") }),
          /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "rp-grow" }),
          /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(
            Action,
            {
              variant: "ghost",
              "aria-label": `${t("uninstall")} ${name}`,
              busy: action.busy,
              onClick: async () => onRemoved(await action.run("source.uninstall", { name: id, project })),
              children: t("uninstall")
            }
          )
        ] }, id)),
        /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(More, { shown: limit, count: skills.length, onMore: () => setLimit(limit + PAGE) }),
        /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("div", { className: "rp-row", children: [
          /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("span", { className: "rp-muted rp-grow", children: confirming && t("sources.confirm") }),
          confirming && /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { variant: "primary", busy: action.busy, onClick: remove, children: t("remove") }),
          /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Action, { onClick: () => setConfirming(!confirming), children: t(confirming ? "cancel" : "sources.remove") })
        ] })
      ]
    }
  );
}
function Conflict2({ skill: { id, name, conflicts, marked_copy }, project, onSettled }) {
  const { t } = useCore();
  const action = useAction();
  return /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("section", { className: "rp-panel", "aria-label": `${t("status.conflict")} ${name}`, children: [
    /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("span", { className: "rp-line", children: [
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("strong", { children: name }),
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Badge, { tone: "error", children: t("status.conflict") })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("p", { children: t("conflict.cause", { files: conflicts.join(", ") }) }),
    marked_copy && /* @__PURE__ */ (0, import_jsx_runtime10.jsxs)("p", { className: "rp-muted", children: [
      t("conflict.marked"),
      " ",
      /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("code", { children: marked_copy })
    ] }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)("div", {
      className: "rp-line",
      /** @type {const} */
      children: ["ours", "theirs", "edited"].map((take) => /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(
        Action,
        {
          busy: action.busy,
          onClick: async () => onSettled(await action.run("source.resolve", { name: id, take, project })),
          children: t(`take.${take}`)
        },
        take
      ))
    }),
    /* @__PURE__ */ (0, import_jsx_runtime10.jsx)(Failure, { children: action.error })
  ] });
}

// bundle/page/Section.jsx
var import_jsx_runtime11 = require("react/jsx-runtime");
var VIEWS = (
  /** @type {const} */
  [
    ["skills", Skills],
    ["sources", Sources],
    ["memory", Memory],
    ["settings", Settings]
  ]
);
function Section({ rpc, t, useSessions }) {
  const cwd = useSessions(({ byId, current }) => byId[current]?.cwd);
  const core = useConnection(rpc, cwd, t);
  const [selected, select] = (0, import_react10.useState)(0);
  const id = (0, import_react10.useId)();
  function moveBetweenTabs(event) {
    const target = { ArrowLeft: selected - 1, ArrowRight: selected + 1, Home: 0, End: -1 }[event.key];
    if (target === void 0) return;
    event.preventDefault();
    const index = (target + VIEWS.length) % VIEWS.length;
    select(index);
    document.getElementById(`${id}-${index}`)?.focus();
  }
  return /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(CoreContext.Provider, { value: core, children: /* @__PURE__ */ (0, import_jsx_runtime11.jsxs)("section", { className: "rp", children: [
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("h2", { children: t("section") }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("p", { className: "rp-muted", children: cwd ? t("intro.workspace", { cwd }) : t("intro") }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("div", { className: "rp-tabs", role: "tablist", "aria-label": t("section"), onKeyDown: moveBetweenTabs, children: VIEWS.map(([name], index) => /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(
      "button",
      {
        id: `${id}-${index}`,
        type: "button",
        role: "tab",
        "aria-selected": index === selected,
        "aria-controls": `${id}-${index}-panel`,
        tabIndex: index === selected ? 0 : -1,
        onClick: () => select(index),
        children: t(name)
      },
      name
    )) }),
    /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Views, { id, selected }, cwd)
  ] }) });
}
function Views({ id, selected }) {
  const core = useCore();
  const [visited, setVisited] = (0, import_react10.useState)([selected]);
  if (!visited.includes(selected)) setVisited([...visited, selected]);
  const { error } = useQuery("config.show", {});
  return VIEWS.map(([name, View], index) => /* @__PURE__ */ (0, import_jsx_runtime11.jsxs)(
    "div",
    {
      id: `${id}-${index}-panel`,
      role: "tabpanel",
      "aria-labelledby": `${id}-${index}`,
      hidden: index !== selected,
      children: [
        /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(Failure, { children: error && !error.code ? { message: core.t("unreachable") } : error }),
        /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(CoreContext.Provider, { value: index === selected && !error ? core : { ...core, revision: void 0 }, children: /* @__PURE__ */ (0, import_jsx_runtime11.jsx)("div", { className: "rp-stack", hidden: error !== void 0, children: visited.includes(index) && /* @__PURE__ */ (0, import_jsx_runtime11.jsx)(View, {}) }) })
      ]
    },
    name
  ));
}

// bundle/page/styles.css
var styles_default = ".rp,\n.rp-stack {\n  display: flex;\n  flex-direction: column;\n  gap: 12px;\n  min-width: 0;\n}\n.rp {\n  container-type: inline-size;\n  color: var(--dsw-alias-label-primary);\n  font-size: 13px;\n  line-height: 20px;\n  overflow-wrap: anywhere;\n}\n.rp :where(h2, h3, p, ul, pre, dl, dd) {\n  margin: 0;\n  padding: 0;\n}\n.rp h2 {\n  font-size: 18px;\n  line-height: 26px;\n  font-weight: 600;\n}\n.rp h3 {\n  font-size: 13px;\n  font-weight: 600;\n}\n.rp :where(code, pre) {\n  font-family: var(--ds-font-family-code);\n  font-size: 12px;\n}\n.rp [hidden] {\n  display: none;\n}\n.rp :where(button, select, pre, a, [tabindex]):focus-visible {\n  outline: 2px solid var(--dsw-alias-state-business-primary);\n  outline-offset: 1px;\n}\n.rp select {\n  box-sizing: border-box;\n  min-height: 34px;\n  padding: 6px 8px;\n  border: 1px solid var(--dsw-alias-border-l2);\n  border-radius: 8px;\n  background: var(--dsw-alias-bg-layer-1);\n  color: inherit;\n  font: inherit;\n  --arrow: transparent 50%, var(--dsw-alias-label-tertiary) 50%;\n  max-width: 45%;\n  padding-right: 28px;\n  appearance: none;\n  background-image: linear-gradient(45deg, var(--arrow)), linear-gradient(-45deg, var(--arrow));\n  background-position:\n    right 15px center,\n    right 11px center;\n  background-size: 4px 4px;\n  background-repeat: no-repeat;\n}\n.rp input::placeholder {\n  color: var(--dsw-alias-label-caption);\n}\n.rp button {\n  flex-shrink: 0;\n  max-width: 100%;\n}\n.rp button[aria-disabled='true'] {\n  opacity: 0.5;\n  cursor: default;\n}\n\n.rp-muted,\n.rp-detail {\n  color: var(--dsw-alias-label-tertiary);\n}\n.rp-detail {\n  display: block;\n}\n.rp-grow {\n  flex: 1;\n  min-width: 0;\n}\n.rp-row,\n.rp-line {\n  display: flex;\n  align-items: center;\n  gap: 8px;\n}\n.rp-line {\n  flex-wrap: wrap;\n  gap: 4px 8px;\n}\n.rp-list,\n.rp-group {\n  display: flex;\n  flex-direction: column;\n  gap: 8px;\n  list-style: none;\n}\n.rp-failure {\n  color: var(--dsw-alias-state-error-primary);\n  white-space: pre-wrap;\n}\n.rp-empty {\n  padding: 28px 16px;\n  text-align: center;\n  color: var(--dsw-alias-label-tertiary);\n}\n.rp-more {\n  align-self: center;\n}\n.rp-panel {\n  display: flex;\n  flex-direction: column;\n  gap: 8px;\n  padding: 12px 14px;\n  border-radius: 12px;\n  background: var(--dsw-alias-bg-module-platform);\n}\n\n.rp-tabs {\n  display: flex;\n  flex-wrap: wrap;\n  gap: 0 22px;\n  box-shadow: inset 0 -1px var(--dsw-alias-border-l2);\n}\n.rp-tabs button {\n  padding: 7px 1px;\n  border: 0;\n  border-bottom: 2px solid transparent;\n  background: none;\n  color: var(--dsw-alias-label-tertiary);\n  font: inherit;\n  cursor: pointer;\n}\n.rp-tabs button:hover,\n.rp-tabs [aria-selected='true'] {\n  color: inherit;\n}\n.rp-tabs [aria-selected='true'] {\n  border-color: currentColor;\n}\n\n.rp-badge {\n  --tone: var(--dsw-alias-label-secondary);\n  display: inline-block;\n  padding: 0 8px;\n  border-radius: 9px;\n  background: color-mix(in srgb, var(--tone) 11%, transparent);\n  color: var(--tone);\n  font-size: 11px;\n  line-height: 18px;\n  font-weight: 500;\n}\n.rp-badge[data-tone='info'] {\n  --tone: var(--dsw-alias-state-business-primary);\n}\n.rp-badge[data-tone='warning'] {\n  --tone: var(--dsw-alias-state-warn-label);\n}\n.rp-badge[data-tone='error'] {\n  --tone: var(--dsw-alias-state-error-primary);\n}\n\n.rp-switch {\n  width: 32px;\n  height: 18px;\n  padding: 2px;\n  border: 0;\n  border-radius: 9px;\n  background: var(--dsw-alias-border-l4);\n  cursor: pointer;\n}\n.rp-switch::before {\n  content: '';\n  display: block;\n  width: 14px;\n  height: 14px;\n  border-radius: 50%;\n  background: white;\n  transition: translate 0.12s;\n}\n.rp-switch[aria-checked='true'] {\n  background: var(--dsw-alias-state-business-primary);\n}\n.rp-switch[aria-checked='true']::before {\n  translate: 14px;\n}\n\n.rp-meter {\n  height: 6px;\n  border-radius: 3px;\n  background: var(--dsw-alias-border-l2);\n  overflow: hidden;\n}\n.rp-meter div {\n  height: 100%;\n  min-width: 4px;\n  border-radius: 3px;\n  background: var(--dsw-alias-state-business-primary);\n}\n.rp-progress {\n  display: flex;\n  align-items: center;\n  gap: 8px;\n}\n.rp-progress progress {\n  flex: none;\n  width: 140px;\n  accent-color: var(--dsw-alias-state-business-primary);\n}\n\n.rp-card,\n.rp-note {\n  border: 1px solid var(--dsw-alias-border-l2);\n  border-radius: 12px;\n  background: var(--dsw-alias-bg-layer-3);\n}\n.rp-note {\n  display: flex;\n  flex-direction: column;\n  gap: 4px;\n  padding: 10px 14px;\n}\n.rp-note.rp-stack {\n  gap: 8px;\n}\n.rp-list:empty {\n  display: none;\n}\n.rp-card > .rp-failure,\n.rp-card-foot {\n  padding: 0 14px 12px;\n}\n.rp-card-foot:empty {\n  display: none;\n}\n.rp-card .rp-panel {\n  border: 1px solid var(--dsw-alias-border-l2);\n}\n.rp-card-top {\n  display: flex;\n  align-items: center;\n  gap: 8px;\n  padding-right: 14px;\n}\n.rp .rp-card-head {\n  display: flex;\n  flex: 1;\n  align-items: center;\n  gap: 12px;\n  min-width: 0;\n  padding: 10px 4px 10px 14px;\n  border: 0;\n  border-radius: 12px;\n  background: none;\n  color: inherit;\n  font: inherit;\n  text-align: left;\n  cursor: pointer;\n}\n.rp-card-head strong,\n.rp-note strong {\n  font-size: 14px;\n  font-weight: 600;\n}\n.rp-summary {\n  display: block;\n  color: var(--dsw-alias-label-tertiary);\n}\n[aria-expanded='false'] .rp-summary {\n  overflow: hidden;\n  text-overflow: ellipsis;\n  white-space: nowrap;\n}\n.rp-chevron {\n  flex: none;\n  color: var(--dsw-alias-label-tertiary);\n}\n[aria-expanded='true'] > .rp-chevron {\n  rotate: 180deg;\n}\n.rp-card-body {\n  margin: 0 14px;\n  padding: 12px 0;\n  border-top: 1px solid var(--dsw-alias-border-l2);\n}\n\n.rp-field > :empty {\n  display: none;\n}\n.rp-field {\n  display: flex;\n  flex-direction: column;\n  gap: 4px;\n  padding: 10px 0 4px;\n  border-top: 1px solid var(--dsw-alias-border-l2);\n}\n.rp-field label {\n  font-family: var(--ds-font-family-code);\n  font-weight: 600;\n}\n.rp-field span:has(> [aria-invalid='true']) {\n  border-color: var(--dsw-alias-state-error-primary);\n}\n\n/* Containment keeps a skill's text inside its box, whatever it holds. */\n.rp .rp-verbatim,\n.rp-prose {\n  max-height: 320px;\n  padding: 10px 12px;\n  overflow: auto;\n  contain: paint;\n  border: 1px solid var(--dsw-alias-border-l1);\n  border-radius: 8px;\n  background: var(--dsw-alias-markdown-code-block);\n}\n.rp-verbatim {\n  line-height: 18px;\n  white-space: pre-wrap;\n}\n.rp-prose > * + * {\n  margin-top: 8px;\n}\n.rp .rp-prose :is(h1, h2, h3, h4, h5, h6) {\n  margin-block: 12px 0;\n  font-size: 14px;\n  line-height: 22px;\n}\n.rp .rp-prose > :first-child {\n  margin-top: 0;\n}\n.rp-prose :is(ul, ol) {\n  margin-bottom: 0;\n  padding-left: 20px;\n}\n.rp-prose ul {\n  list-style: disc;\n}\n.rp-prose :is(pre, blockquote) {\n  margin-inline: 0;\n  padding-left: 10px;\n  border-left: 2px solid var(--dsw-alias-border-l4);\n}\n.rp-prose pre {\n  white-space: pre-wrap;\n}\n.rp-prose a {\n  color: var(--dsw-alias-state-business-primary);\n}\n.rp-prose table {\n  border-collapse: collapse;\n}\n.rp-prose :is(th, td) {\n  padding: 2px 8px;\n  border: 1px solid var(--dsw-alias-border-l2);\n  text-align: left;\n}\n.rp-diff {\n  display: block;\n}\n.rp-diff[data-sign='+'] {\n  background: color-mix(in srgb, var(--dsw-alias-state-success-primary) 16%, transparent);\n}\n.rp-diff[data-sign='-'] {\n  background: color-mix(in srgb, var(--dsw-alias-state-error-primary) 13%, transparent);\n}\n.rp-diff[data-sign='@'] {\n  color: var(--dsw-alias-label-tertiary);\n}\n\n.rp-files {\n  max-height: 120px;\n  overflow: auto;\n  padding: 2px;\n}\n.rp-files button {\n  outline: 1px solid var(--dsw-alias-border-l2);\n  outline-offset: -1px;\n}\n.rp-files span {\n  overflow: hidden;\n  text-overflow: ellipsis;\n  white-space: nowrap;\n}\n.rp-verdicts {\n  display: grid;\n  gap: 4px;\n}\n.rp-verdicts > div {\n  display: grid;\n  grid-template-columns: 112px 1fr;\n  align-items: start;\n}\n\n/* DSH keeps its navigation beside the section however narrow the window is. */\n@container (width < 380px) {\n  .rp-row,\n  .rp-card-top,\n  .rp-progress {\n    flex-wrap: wrap;\n  }\n  .rp .rp-grow:not(:empty) {\n    flex-basis: 160px;\n  }\n  .rp .rp-card-head {\n    flex-basis: 220px;\n  }\n  .rp-card-top {\n    justify-content: end;\n    row-gap: 0;\n  }\n  .rp-card-top > :nth-child(2) {\n    margin-block: 6px;\n  }\n  .rp select {\n    max-width: 100%;\n  }\n  .rp-row > button,\n  .rp-line:not(.rp-files) > button {\n    height: auto;\n    min-height: 28px;\n  }\n  .rp-row > .rp-switch {\n    min-height: 0;\n  }\n  .rp-verdicts > div {\n    grid-template-columns: 1fr;\n  }\n  .rp-verdicts dd {\n    padding-left: 18px;\n  }\n}\n";

// bundle/page/chinese.js
var code = {
  not_found: "未找到。",
  ambiguous: "有多个同名项，无法确定是哪一个。",
  invalid_params: "输入有误。",
  invalid_config: "配置有误。",
  unknown_operation: "当前版本不支持此操作。",
  too_large: "内容超出大小限制。",
  not_text: "这不是文本文件。",
  outside_skill: "该路径位于技能文件夹之外。",
  untrusted: "需要先信任此技能。",
  forbidden: "不允许此操作。",
  conflict: "存在冲突，操作未完成。",
  damaged: "已保存的文件损坏，或由更新的版本写入。",
  busy: "另一个进程正在使用，请稍后重试。",
  git: "git 操作失败。",
  network: "网络请求失败。",
  io: "读写文件失败。",
  cancelled: "操作已取消。",
  internal: "发生内部错误。"
};
var rule = {
  unreadable: "文件无法读取。",
  "not-text": "文件不是 UTF-8 或 UTF-16 文本。",
  "too-large": "超出大小限制。",
  "frontmatter-missing": "文件开头缺少 frontmatter。",
  "frontmatter-unclosed": "frontmatter 缺少结尾的 `---`。",
  "yaml-invalid": "frontmatter 不是有效的 YAML。",
  "key-conflict": "写了两个不同的名称或描述。",
  "description-missing": "缺少描述（`description`）。",
  "link-leaves-project": "这是指向项目之外的链接，因此未读取。",
  "yaml-repaired": "有一个值不符合 YAML 语法，已按原样读取。",
  "yaml-subset": "使用了部分宿主无法读取的 YAML 写法。",
  "key-repeated": "同一个键出现了两次。",
  "name-missing": "缺少名称（`name`），已改用文件夹名。",
  "name-format": "名称应由小写字母、数字和连字符组成，且不超过 64 个字符。",
  "name-mismatch": "名称与文件夹名不一致。",
  "description-cut": "描述未加引号，其中一部分被 YAML 丢弃。",
  "description-short": "描述太短。",
  "description-long": "描述太长。",
  "description-repeats-name": "描述只是重复了名称。",
  "field-type": "字段的类型不正确。",
  "field-long": "字段太长。",
  "body-empty": "正文为空。",
  "body-long": "正文行数超过 `max_body_lines`。",
  "body-no-headings": "正文没有标题。",
  "link-missing": "链接指向的文件不存在。",
  shadowed: "存在同名技能，只有优先级最高的生效。",
  "too-deep": "所在层级超过 `max_scan_depth`，不会加载。",
  "invisible-unicode": "含有不可见的 Unicode 字符。",
  "download-and-run": "含有下载后直接执行的命令。",
  "sibling-missing": "引用了技能之外、未一同安装的文件。",
  "not-copied": "有文件未被复制。"
};
var verdict = { elsewhere: "此技能不在该宿主读取的文件夹中。" };
var key = {
  marker: "含有此文件的文件夹即为一个技能。",
  max_scan_depth: "技能最多可位于区域之下的第几层。",
  max_open_bytes: "不加 force 时可打开的 SKILL.md 的最大字节数。",
  max_body_lines: "正文超过此行数时，检查会给出警告。",
  peek_cap_bytes: "peek 可读取的文件的最大字节数。",
  strict: "把所有警告视为致命错误，并不再列出名称或 YAML 不规范的技能。",
  zone_paths: "按区域名指定文件夹：内置名称会移动该区域，其他名称会新增区域。",
  extra_zone_paths: "优先级最低的额外文件夹，依次命名为 extra-1 等。",
  disabled_zones: "不扫描的区域。",
  menu_budget_chars: "菜单在模型上下文中最多占用的字符数。",
  suggestions: "菜单省略描述时，是否在用户消息之后推荐合适的技能。",
  tools: "模型可以使用哪些工具。",
  "memory.enabled": "是否向模型提供记忆工具和记忆摘要。",
  "memory.repo_path": "存放记忆的 git 仓库。未设置时为 Repertoire 主目录下的 `memory`。",
  "memory.repo_url": "用于同步的远程仓库。未设置时使用仓库已有的远程。",
  "memory.auth.mode": "`ssh` 交由 git 登录，`token` 发送令牌，`auto` 在此处指定了令牌时发送。",
  "memory.auth.ssh_command": "git 用来代替 `ssh` 的命令。",
  "memory.auth.token_env": "保存令牌的环境变量。",
  "memory.auth.token": "令牌本身，用于无法使用环境变量的情况。",
  "memory.auth.username": "与令牌一起使用的用户名。",
  "memory.memory_root": "仓库中存放记录的文件夹。",
  "memory.skills_root": "仓库中存放草稿和已启用技能的文件夹。",
  "memory.archive_root": "仓库中存放已遗忘记录的文件夹。",
  "memory.default_branch": "新仓库的初始分支。",
  "memory.remote_name": "远程仓库在 git 中的名称。",
  "memory.auto_commit": "是否在每次写入后提交。",
  "memory.recall_top_k": "一次检索最多返回的记录数。",
  "memory.recall_min_score": "检索保留的最低得分，得分范围为 0 到 1。",
  "memory.recall_max_chars": "一次检索最多返回的内容字符数。",
  "memory.digest_enabled": "是否在对话开始时提供偏好和警示记录的摘要。",
  "memory.digest_max_records": "该摘要最多包含的记录数。",
  "memory.digest_max_chars": "该摘要最多包含的字符数。",
  "memory.privacy_mode": "写入内容含有机密时的处理方式：脱敏、拒绝，或询问是否保留。"
};
var CHINESE = Object.fromEntries(
  Object.entries({ code, rule, verdict, key }).flatMap(
    ([kind, texts]) => Object.entries(texts).map(([name, text]) => [`${kind}.${name}`, text])
  )
);

// bundle/page/words.js
var WORDS = (
  /** @satisfies {Record<string, [string, string]>} */
  {
    section: ["Repertoire", "技能库"],
    intro: ["The skills and memory of your agents.", "管理智能体的技能与记忆。"],
    "intro.workspace": [
      "The skills and memory of your agents, as seen from {cwd}",
      "管理智能体的技能与记忆。当前工作区：{cwd}"
    ],
    skills: ["Skills", "技能"],
    sources: ["Sources", "来源"],
    memory: ["Memory", "记忆"],
    settings: ["Settings", "设置"],
    cancel: ["Cancel", "取消"],
    dismiss: ["Close", "关闭"],
    findings: ["Findings", "检查结果"],
    fix: ["Fix: {fix}", "解决办法：{fix}"],
    locale: ["en", "zh-CN"],
    more: ["Show more", "显示更多"],
    remove: ["Remove", "移除"],
    reset: ["Reset", "恢复默认"],
    save: ["Save", "保存"],
    unreachable: ["DSH does not answer. The page comes back when it does.", "DSH 没有响应，恢复后页面会自动刷新。"],
    working: ["Working…", "处理中…"],
    "menu.cost": [
      "The menu costs {chars} characters; the full catalog would cost {full_chars}.",
      "菜单占用 {chars} 个字符，完整目录则需 {full_chars} 个。"
    ],
    "menu.whole": [
      "The full catalog fits in the menu, which costs {chars} characters.",
      "完整目录可全部放入菜单，共占用 {chars} 个字符。"
    ],
    "menu.parts": [
      "{described} described · {named} by name only · {omitted} through search",
      "{described} 个带描述 · {named} 个仅列名称 · {omitted} 个通过搜索找到"
    ],
    "menu.share": ["The menu as a share of the full catalog", "菜单占完整目录的比例"],
    "menu.show": ["Show text", "查看原文"],
    "menu.hide": ["Hide text", "收起原文"],
    "menu.text": ["The text that the model gets", "模型收到的原文"],
    "skills.search": ["Search skills", "搜索技能"],
    "skills.searching": ["Searching…", "搜索中…"],
    "skills.none": ["No skills yet. Install some under Sources.", "还没有技能，可在“来源”中安装。"],
    "skills.unmatched": ["No skill matches.", "没有匹配的技能。"],
    zone: ["Zone", "区域"],
    "zone.all": ["All zones", "全部区域"],
    problems: ["Needs attention ({count})", "需要处理（{count}）"],
    broken: ["Broken", "无法加载"],
    shadowed: ["Shadowed", "被遮蔽"],
    "shadowed.cause": ["Another skill has this name and comes first: {path}", "另一个同名技能优先级更高：{path}"],
    "shadowed.fix": [
      "rename or remove one of them, or call this one by its id, `{id}`",
      "重命名或删除其中一个，或用 id `{id}` 调用此技能"
    ],
    "skill.enable": ["Enable {name}", "启用 {name}"],
    "skill.disabled": ["Disabled", "已停用"],
    "skill.userOnly": ["User only", "仅限用户调用"],
    "skill.uses": ["Uses: {count}", "已使用 {count} 次"],
    "skill.hot": ["First in the menu, and its own MCP tool", "排在菜单最前，并单独成为 MCP 工具"],
    "skill.trust": ["Trust", "信任"],
    "skill.trust.about": ["Its scripts may run, until an update changes them", "允许运行其脚本，更新改动脚本后失效"],
    "skill.text": ["Instructions", "技能正文"],
    "skill.files": ["Files", "文件"],
    "skill.binary": ["This file is not text, so it cannot be shown.", "此文件不是文本，无法显示。"],
    "skill.hosts": ["Where it loads", "各宿主的加载情况"],
    "skill.plainDsh": ["Plain DSH", "原生 DSH"],
    "verdict.loads": ["Loads", "可以加载"],
    "verdict.unknown": ["Unknown", "无法确定"],
    "verdict.hidden": ["Hidden from the model", "对模型隐藏"],
    "verdict.no": ["Does not load", "不会加载"],
    install: ["Install", "安装"],
    "install.address": ["owner/repo, a git URL or a folder", "owner/repo、git 地址或文件夹"],
    "install.about": [
      "Installing runs none of its code, and an update never loses your edits.",
      "安装不会运行来源中的任何代码，更新也不会丢失你的修改。"
    ],
    uninstall: ["Uninstall", "卸载"],
    "sources.none": ["Nothing is installed from a source yet.", "还没有从任何来源安装技能。"],
    "sources.count": ["Skills: {count}", "{count} 个技能"],
    "sources.project": ["This project", "当前项目"],
    "sources.trusted": ["Trusted", "已信任"],
    "sources.remove": ["Remove this source", "移除此来源"],
    "sources.confirm": [
      "This uninstalls all its skills. Your edits are kept aside.",
      "将卸载它的全部技能，你的修改会另行保留。"
    ],
    "update.check": ["Check for updates", "检查更新"],
    "update.apply": ["Update", "更新"],
    "update.new": ["Update, and add new skills", "更新并安装新技能"],
    "update.prune": ["Update, and remove dropped skills", "更新并移除已下架的技能"],
    "report.done": ["Result", "结果"],
    "report.preview": ["Preview", "预览"],
    "report.current": ["Everything is up to date.", "已是最新。"],
    "report.scripts": ["Has scripts, which need trust", "含有脚本，需信任后才能运行"],
    "report.lapsed": ["Needs your trust again", "需要重新信任"],
    "report.moved": ["It moved in its source, to", "它在来源中移到了"],
    "report.kept": ["Your version is kept in", "你的版本保留在"],
    "report.theirs": ["What the source changed", "来源的改动"],
    "report.ours": ["What you changed", "你的改动"],
    "status.installed": ["Installed", "已安装"],
    "status.updated": ["Updated", "已更新"],
    "status.merged": ["Updated, with your edits", "已更新并保留你的修改"],
    "status.removed": ["Removed", "已移除"],
    "status.new": ["New", "新技能"],
    "status.changed": ["Changed", "有更新"],
    "status.edited": ["Edited by you", "已被你修改"],
    "status.missing": ["Gone from the source", "已从来源下架"],
    "status.absent": ["Its folder is gone", "文件夹已不存在"],
    "status.unpinned": ["No longer pinned", "已不在锁定文件中"],
    "status.conflict": ["Conflict", "冲突"],
    "status.failed": ["Failed", "失败"],
    "status.unchanged": ["Unchanged", "无变化"],
    "conflict.cause": [
      "You and the source changed the same lines of {files}. The skill stays as you had it until you choose.",
      "你和来源修改了 {files} 的同一处。在你做出选择之前，技能保持原样。"
    ],
    "conflict.marked": ["To merge by hand, edit the marked copy in", "如需手动合并，请编辑带冲突标记的副本："],
    "memory.off": [
      "Memory is switched off for the model: see `memory.enabled` under Settings.",
      "记忆功能已对模型关闭，见“设置”中的 `memory.enabled`。"
    ],
    "memory.timeline": ["Timeline", "时间线"],
    "memory.search": ["Search memory", "搜索记忆"],
    "memory.state": ["State", "状态"],
    "memory.none": [
      "Nothing is remembered yet. The model saves lessons as it works, and you can with `/evolve remember`.",
      "还没有记忆。模型会在工作中记下经验，你也可以使用 `/evolve remember`。"
    ],
    "memory.unmatched": ["No record matches.", "没有匹配的记录。"],
    "memory.global": ["Global", "全局"],
    "memory.local": ["This record belongs to one project.", "此记录仅属于一个项目。"],
    "memory.makeGlobal": ["Make global", "设为全局"],
    "state.active": ["Active", "有效"],
    "state.forgotten": ["Forgotten", "已遗忘"],
    "state.superseded": ["Superseded", "已被取代"],
    "state.expired": ["Expired", "已过期"],
    "kind.session": ["Session", "会话"],
    "kind.skill": ["Skill", "技能"],
    "kind.warning": ["Warning", "警示"],
    "kind.persona": ["Persona", "偏好"],
    "kind.note": ["Note", "笔记"],
    forget: ["Forget", "遗忘"],
    restore: ["Restore", "恢复"],
    drafts: ["Skills from memory", "由记忆生成的技能"],
    "drafts.cluster": ["{count} records are like “{title}”.", "有 {count} 条记录与“{title}”相似。"],
    "drafts.draft": ["Draft a skill", "生成技能草稿"],
    "stage.draft": ["Draft", "草稿"],
    "stage.enabled": ["Live", "已启用"],
    promote: ["Promote", "启用"],
    demote: ["Demote", "退回草稿"],
    remote: ["Remote", "远程仓库"],
    "remote.none": [
      "Memory is a git repository on this machine. Connect a remote to share it.",
      "记忆保存在本机的 git 仓库中，连接远程仓库即可在多台设备间同步。"
    ],
    "remote.address": ["URL of a git repository", "git 仓库地址"],
    "remote.connect": ["Connect", "连接"],
    "remote.change": ["Change", "更换"],
    "remote.sync": ["Sync", "同步"],
    "remote.state": ["Commits: {ahead} to send, {behind} to take in", "待推送 {ahead} 个提交，待合并 {behind} 个"],
    "remote.synced": ["The last sync sent {pushed} and took in {pulled}", "上次同步推送 {pushed} 个，拉取 {pulled} 个"],
    conflicts: ["Conflicts", "冲突"],
    "conflicts.about": [
      "This machine and the remote changed the same lines. Settle each file, then sync again.",
      "本机与远程修改了同一处。请逐个处理以下文件，然后再次同步。"
    ],
    "conflicts.byHand": [
      "To merge by hand, edit the conflict markers out of",
      "如需手动合并，请编辑此文件并删去冲突标记："
    ],
    "side.ours": ["On this machine", "本机版本"],
    "side.theirs": ["On the remote", "远程版本"],
    "side.removed": ["(removed)", "（已删除）"],
    "take.ours": ["Keep mine", "保留我的"],
    "take.theirs": ["Take theirs", "采用对方的"],
    "take.edited": ["Use my merge", "采用手动合并的结果"],
    "take.both": ["Keep both", "两者都保留"],
    model: ["Search by meaning", "语义搜索"],
    "model.about": [
      "A local model finds skills and memories by meaning and across languages. It is a download of about 220 MB from Hugging Face; no query leaves this machine.",
      "本地模型可按含义、跨语言查找技能与记忆。需从 Hugging Face 下载约 220 MB，查询内容不会离开本机。"
    ],
    "model.state": ["{name} · {embedded} of {skills} skills embedded", "{name} · 已处理 {embedded} / {skills} 个技能"],
    "model.install": ["Install the model", "安装模型"],
    "model.finish": ["Finish installing", "继续安装"],
    "settings.keys": ["Configuration", "配置项"],
    "settings.file": ["Saved in {file}, and in force at once.", "保存到 {file}，立即生效。"],
    "settings.overridden": [
      "This value overrides the file, so what you save here applies only once it is removed.",
      "该值优先于配置文件，移除后此处保存的值才会生效。"
    ],
    "origin.default": ["Default", "默认值"],
    "origin.inherited": ["From dsh-evolve-in-git", "来自 dsh-evolve-in-git"],
    "origin.file": ["From the file", "来自配置文件"],
    "origin.option": ["From the DSH profile", "来自 DSH 配置"],
    "origin.environment": ["From the environment", "来自环境变量"],
    "secret.set": ["Saved, and never shown", "已保存，不会显示"],
    unset: ["Not set", "未设置"]
  }
);
var column = (index) => Object.fromEntries(Object.entries(WORDS).map(([key2, pair]) => [key2, pair[index]]));
var dictionaries = { en: column(0), zh: { ...column(1), ...CHINESE } };

// bundle/page/index.jsx
var NAMESPACE = "repertoire";
var inject = ["slots", "locale", "connection"];
function apply(ctx) {
  ctx.effect(() => ctx.locale.register(NAMESPACE, dictionaries));
  ctx.effect(() => {
    const element = document.head.appendChild(Object.assign(document.createElement("style"), { textContent: styles_default }));
    return () => element.remove();
  });
  const { rpc } = ctx.get("connection");
  const t = ctx.locale.bind(NAMESPACE);
  const entry = {
    name: "settings.section",
    id: "repertoire",
    order: 50,
    locale: NAMESPACE,
    label: () => t("section"),
    inject: () => ({ rpc })
  };
  ctx.slots.inject("settings.section", () => ctx.slots.register(entry, Section));
}
return module.exports;
} });
