// The one owner of what the user has typed and chosen: text, settings, rules, sides, breakpoints, and which
// query is on show. The server is sent a copy with each action, and has no way to write any of it back.

/** @import { Action, Condition, Edits, Entry, Listing, Ran, Receipt } from "./types.js" */
/** @import { Outbox } from "./outbox.js" */
/** @import { Saved } from "./saved.js" */

const RESENDS_IN_SILENCE = 4;

/** @type {(a: unknown, b: unknown) => boolean} */
const same = (a, b) => JSON.stringify(a) === JSON.stringify(b);

export class Workspace {
  /** @type {Map<string, Entry>} */
  entries = new Map();
  /** The label of the entry on show. It is empty until the server has sent its list. */
  shown = "";
  /** A sentence about the user's last action. */
  notice = "";
  /**
   * Called when the user turns to another entry.
   * @type {(entry: Entry) => void}
   */
  onPick = () => {};
  /** @type {Listing | null} */
  listing = null;
  /** @type {Ran | null} */
  #ran = null;
  /** The breakpoints that were added since the last run began. @type {Condition[]} */
  #added = [];
  /** @type {(() => void)[]} */
  #watchers = [];
  #outbox;

  /**
   * @param {Saved} saved
   * @param {Outbox} outbox
   */
  constructor(saved, outbox) {
    this.saved = saved;
    this.#outbox = outbox;
  }

  /** @param {() => void} draw Called after every change. */
  watch(draw) {
    this.#watchers.push(draw);
  }

  #changed() {
    for (const draw of this.#watchers) draw();
  }

  get entry() {
    return this.entries.get(this.shown);
  }

  get edits() {
    return this.saved.editsOf(this.shown);
  }

  get text() {
    return this.draftOf(this.shown)?.text;
  }

  /** The lesson's changed settings if one is on show, and otherwise the tab's. */
  get settings() {
    return this.draftOf(this.shown)?.settings ?? this.saved.settings;
  }

  get isEdited() {
    return this.text !== this.entry?.query?.text || Object.keys(this.edits.settings ?? {}).length > 0;
  }

  /** Whether there is anything to discard: an edit, a rule that is switched, or a side that is forced. */
  get hasChanges() {
    const { disabled_rules = [], build_sides = {} } = this.draftOf(this.shown) ?? {};
    const ownRules = this.entry?.lesson?.disabled_rules ?? [];
    const isSwitched = !same([...disabled_rules].sort(), [...ownRules].sort());
    return this.isEdited || isSwitched || Object.keys(build_sides).length > 0;
  }

  /** The line on which the last run failed, while the text is still the one that ran. */
  get errorLine() {
    return this.#ran?.label === this.shown && this.#ran.text === this.text ? this.#ran.error_line : null;
  }

  /** Whether an action has been waiting for seconds. */
  get isUnanswered() {
    return this.#outbox.resent >= RESENDS_IN_SILENCE;
  }

  /** Send again what the server has not yet taken. */
  resend() {
    if (this.#outbox.isEmpty) return;
    this.#outbox.resend();
    this.#changed();
  }

  /** Whether the server has yet to take an action. */
  get isWaiting() {
    return !this.#outbox.isEmpty;
  }

  /**
   * All that a run of a query needs (`Draft` in actions.py), or null if the entry is a saved recording.
   * @param {string} label
   * @param {string} [otherText] To run in place of the editor's.
   */
  draftOf(label, otherText) {
    const { query, lesson } = this.entries.get(label) ?? {};
    if (!query) return null;
    const edits = this.saved.editsOf(label);
    const text = otherText ?? edits.text ?? query.text;
    const rules = edits.rules ?? lesson?.disabled_rules ?? [];
    return {
      text,
      settings: lesson ? (edits.settings ?? {}) : this.saved.settings,
      disabled_rules: rules,
      build_sides: edits.sides?.text === text && same(edits.sides.rules, rules) ? edits.sides.byJoin : {},
      breakpoints: edits.breakpoints ?? [],
    };
  }

  /**
   * @param {string} label
   * @param {Edits} changes
   */
  #edit(label, changes) {
    const file = this.entries.get(label)?.query?.file;
    this.saved.setEdits(label, { ...this.saved.editsOf(label), file, ...changes });
    this.#changed();
  }

  /** @param {Action} action One of those in actions.py. */
  send(action) {
    this.#outbox.add(action);
    this.#changed();
  }

  /**
   * Take the server's list. The browser follows each of the server's picks once.
   * @param {Listing} listing
   * @param {string} [opening] The entry that the tab's history names, which goes before the first pick.
   */
  takeListing(listing, opening) {
    const earlier = this.listing;
    this.listing = listing;
    const isNewSession = earlier?.session !== listing.session;
    this.entries = new Map(listing.entries.map((entry) => [entry.label, entry]));
    for (const label of this.saved.labels) {
      const { file, text } = this.saved.editsOf(label);
      if (this.entries.has(label) || file === undefined || text === undefined) continue;
      // The server has forgotten a file that was opened here, and the user's edits would be out of reach.
      const query = { file, text: "", sql: file.toLowerCase().endsWith(".sql") };
      this.entries.set(label, { label, address: null, query, lesson: null });
      if (isNewSession) this.#outbox.add({ type: "restore", label, file });
    }
    const { number, label, run } = listing.picked;
    if (earlier === null) this.show(opening !== undefined && this.entries.has(opening) ? opening : label);
    else if (isNewSession) this.show(this.entry ? this.shown : label);
    else if (earlier.picked.number !== number) {
      this.pick(label);
      // What is stored under that label may be other text, which has to wait for Run.
      if (run && !this.isEdited) this.run();
    }
    this.#noteUploads(listing);
    this.#changed();
  }

  /** Say so if the server has started this tab afresh, without the uploads that it had. @param {Listing} listing */
  #noteUploads({ session, uploads }) {
    const had = this.saved.get("uploads", { session, uploads });
    if (had.session !== session && had.uploads.length > 0)
      this.notice = `This tab no longer has its uploads: ${had.uploads.join(", ")}. Upload them again.`;
    this.saved.set("uploads", { session, uploads });
  }

  /** @param {string} notice */
  say(notice) {
    this.notice = notice;
    this.#changed();
  }

  /** @param {Receipt} receipt */
  takeReceipt({ taken = 0, ran = null }) {
    this.#outbox.confirm(taken);
    if (this.#outbox.isEmpty) this.#ran = ran;
    this.#changed();
  }

  /** Turn to an entry, as a step that Back undoes. @param {string} label */
  pick(label) {
    const entry = this.entries.get(label);
    if (entry && label !== this.shown) this.onPick(entry);
    this.show(label);
  }

  /** @param {string} label */
  show(label) {
    const entry = this.entries.get(label);
    if (!entry) return;
    [this.shown, this.notice] = [label, ""];
    if (entry.query && !entry.lesson) this.saved.set(entry.query.sql ? "latest/sql" : "latest/python", label);
    this.send({ type: "show", label, draft: this.draftOf(label) });
  }

  /** Turn to the query that was last open in a language. @param {"python" | "sql"} language */
  switchTo(language) {
    const latest = this.saved.get(`latest/${language}`, "");
    this.pick(this.entries.has(latest) ? latest : (this.listing?.blank[language] ?? ""));
  }

  /** @param {string} name */
  openLesson(name) {
    this.pick([...this.entries.values()].find(({ address }) => address?.lesson === name)?.label ?? "");
  }

  /**
   * The editor's text has changed.
   * @param {string} label
   * @param {string} text
   */
  type(label, text) {
    this.notice = "";
    const isOriginal = text === this.entries.get(label)?.query?.text;
    this.#edit(label, { text: isOriginal ? undefined : text, undo: undefined });
  }

  /**
   * Put other text in the editor. "Undo" and Ctrl-Z bring the old text back. Nothing runs.
   * @param {string} text
   * @param {string} reason A sentence to stand beside "Undo".
   */
  offerText(text, reason) {
    this.#replace({ text }, reason);
  }

  discardEdits() {
    this.#replace({ text: undefined, settings: undefined, rules: undefined, sides: undefined }, "Edits discarded.");
    this.show(this.shown);
  }

  /**
   * @param {Edits} changes
   * @param {string} reason
   */
  #replace(changes, reason) {
    const { text, settings, rules, sides } = this.edits;
    this.notice = "";
    this.#edit(this.shown, { ...changes, undo: { edits: { text, settings, rules, sides }, reason } });
  }

  undo() {
    if (!this.edits.undo) return;
    const { text, settings, rules, sides } = this.edits.undo.edits;
    this.#edit(this.shown, { text, settings, rules, sides, undo: undefined });
  }

  /**
   * Run what the editor holds.
   * @param {string} mode One of those of `RunQuery` in actions.py.
   */
  run(mode = "run") {
    this.notice = "";
    this.#start(this.shown, mode);
  }

  /**
   * @param {string} label
   * @param {string} mode
   * @param {string} [text]
   */
  #start(label, mode, text) {
    const draft = this.draftOf(label, text);
    this.#added = [];
    if (draft) this.send({ type: "run", label, mode, draft });
  }

  /**
   * Run the text of the run on show again, so that the two differ by one choice. Later edits wait for Run.
   * @param {string} label
   * @param {string} mode
   */
  runAgain(label, mode = "run") {
    const ran = this.#ran;
    if (ran?.label !== label) return;
    const isCurrent = ran.text === this.draftOf(label)?.text;
    this.notice = isCurrent ? "" : "This is a run of the text that last ran. Press Run to run your edits.";
    this.#start(label, mode, ran.text);
  }

  /**
   * Change one of the optimizer's choices, and run again. An empty side is the engine's choice.
   * @param {string} label
   * @param {{rule: string, enabled: boolean} | {join: string, side: string}} choice
   */
  rerun(label, choice) {
    const ran = this.#ran;
    const draft = this.draftOf(label, ran?.text);
    if (!ran || !draft) return;
    if ("rule" in choice) {
      const others = draft.disabled_rules.filter((rule) => rule !== choice.rule);
      this.#edit(label, { rules: choice.enabled ? others : [...others, choice.rule], sides: undefined });
    } else {
      const sides = Object.entries({ ...draft.build_sides, [choice.join]: choice.side });
      const byJoin = Object.fromEntries(sides.filter(([, side]) => side));
      // The join's id is that of the run on show, so that run's rules hold too.
      const rules = ran.disabled_rules;
      this.#edit(label, { rules, sides: { text: ran.text, rules, byJoin } });
    }
    this.runAgain(label);
  }

  /** Switch the rules back as they were, and force no side. */
  resetChoices() {
    this.#edit(this.shown, { rules: undefined, sides: undefined });
    this.runAgain(this.shown);
  }

  /**
   * Change a setting: the lesson's if one is on show, and otherwise the tab's.
   * @param {string} name
   * @param {string | number | null | undefined} value Undefined brings back the default.
   */
  set(name, value) {
    const settings = { ...this.settings };
    if (value === undefined) delete settings[name];
    else settings[name] = value;
    if (this.entry?.lesson) return this.#edit(this.shown, { settings, undo: undefined });
    this.saved.set("settings", settings);
    this.#changed();
  }

  /**
   * Keep a breakpoint that the user adds or removes. As in remote.py, a new one replaces any that was mistyped.
   * @param {string} label
   * @param {string} order
   * @param {Condition} condition
   * @param {{condition: Condition, problem: string | null}[]} listed The breakpoints of the live run.
   */
  noteOrder(label, order, condition, listed) {
    if (order !== "add" && order !== "remove") return;
    const mistyped = this.#added.filter((added) =>
      listed.some((each) => each.problem && same(each.condition, added)),
    );
    const gone = order === "add" ? [condition, ...mistyped] : [condition];
    const kept = (this.saved.editsOf(label).breakpoints ?? []).filter(
      (each) => !gone.some((other) => same(each, other)),
    );
    if (order === "add") this.#added.push(condition);
    this.#edit(label, { breakpoints: order === "add" ? [...kept, condition] : kept });
  }

  /** Delete all that is kept for this tab, here and on the server. */
  forget() {
    this.saved.clear();
    this.notice = "";
    this.send({ type: "forget" });
  }
}
