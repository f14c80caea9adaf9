import { useState } from "preact/hooks";
import { AddButtons } from "../library/add.js";
import { factsOf, folderOf, nameOf } from "../library/entry.js";
import { libraryItem } from "../library/item.js";
import type { Library } from "../library/library.js";
import { useServices } from "../services.js";
import { count, listOf, mediaNames, relationNames } from "../ui/format.js";
import { useChanges, useTask } from "../ui/hooks.js";
import { Media } from "../ui/media.js";
import { More, Notice, Problems, Working } from "../ui/parts.js";
import { type Findings, findDuplicates } from "./find.js";
import type { Group, Member } from "./group.js";
import { List } from "./list.js";

const groupsAtOnce = 20;

/** The findings for each state of a library, which hold the user's choices while other pages are shown. */
const remembered = new WeakMap<object, Findings>();

interface GroupProps {
  library: Library;
  group: Group;
  onChange: () => void;
}

function File({ library, group, member, onChange }: GroupProps & { member: Member }) {
  const { entry } = member;
  const isKeeper = member === group.keeper;
  const keep = () => {
    group.keep(member);
    onChange();
  };
  const toggle = () => {
    if (!group.listed.delete(member)) group.listed.add(member);
    onChange();
  };
  return (
    <li class="copy">
      <div class="whole">
        <Media item={libraryItem(library, entry)} />
      </div>
      <b class="relation">{isKeeper ? "To keep" : relationNames[group.relationToKeeper(member)]}</b>
      <p class="path">
        <span class="quiet">{folderOf(entry.path)}</span>
        {nameOf(entry.path)}
      </p>
      <p class="quiet">{factsOf(entry)}</p>
      {member.hasNamesake && <p class="quiet">Another file has this name. Add their folders to tell them apart.</p>}
      <div class="links">
        <label class="check">
          <input
            type="radio"
            name={group.members[0]?.entry.id}
            aria-label={`Keep ${entry.path}`}
            checked={isKeeper}
            onChange={keep}
          />
          Keep
        </label>
        {group.canList(member) && (
          <label class="check">
            <input
              type="checkbox"
              aria-label={`List ${entry.path}`}
              checked={group.listed.has(member)}
              onChange={toggle}
            />
            List
          </label>
        )}
      </div>
    </li>
  );
}

function Groups({ library, groups }: { library: Library; groups: Group[] }) {
  const [shown, setShown] = useState(groupsAtOnce);
  const [changes, setChanges] = useState(0);
  return (
    <>
      <p class="quiet">
        The file to keep has the most content, and then the best quality. An identical file has its bytes, and one that
        is the same differs only in size, format or quality: those are listed at first. An edited copy may hold
        something that it lacks.
      </p>
      <List groups={groups} />
      {groups.slice(0, shown).map((group, at) => (
        <ul key={group.members[0]?.entry.id} class="panel copies" aria-label={`Group ${at + 1}`}>
          {group.members.map((member) => (
            <File key={member.entry.id} {...{ library, group, member }} onChange={() => setChanges(changes + 1)} />
          ))}
        </ul>
      ))}
      {shown < groups.length && <More onClick={() => setShown(shown + groupsAtOnce)} />}
    </>
  );
}

function summaryOf({ groups, scanned }: Findings): string {
  const kinds = [...Map.groupBy(scanned, ({ media }) => media)];
  const contents = listOf(kinds.map(([media, entries]) => count(entries.length, mediaNames[media])));
  return `${count(groups.length, "group")} among ${contents}. The app never deletes a file.`;
}

export function DuplicatesPage() {
  const { semblance, router, importer, ...libraries } = useServices();
  const isSamples = useChanges(router).route.in === "samples";
  const library = useChanges(isSamples ? libraries.samples : libraries.library);
  const isImporting = useChanges(importer).isBusy && !isSamples;
  const [stage, setStage] = useState("Looking for copies");
  const [isStopped, setStopped] = useState(false);
  const { entries } = library;
  const { value, error, busy, progress } = useTask(
    async (work) => {
      if (isImporting || isStopped || entries.length === 0) return undefined;
      const begin = (label: string) => {
        setStage(label);
        return work;
      };
      const findings = remembered.get(entries) ?? (await findDuplicates(semblance, library, begin));
      remembered.set(entries, findings);
      return findings;
    },
    [isImporting || entries, isStopped],
  );
  const findings = busy ? undefined : value;
  return (
    <section class="stack" aria-label="Duplicates" aria-busy={busy}>
      <div class="heading">
        <h1>{isSamples ? "Duplicates among the samples" : "Duplicates"}</h1>
        <p role="status">{findings && summaryOf(findings)}</p>
        <div class="actions">{!isSamples && <AddButtons />}</div>
      </div>
      {busy && <Working label={stage} progress={progress} onStop={() => setStopped(true)} />}
      {isStopped && <Notice error="The search for copies was stopped." onRetry={() => setStopped(false)} />}
      {error !== undefined && <Notice error={error} />}
      {library.isOpen && entries.length === 0 && !isImporting && (
        <p class="empty">Add some files, and the copies among them are grouped here, edited ones too.</p>
      )}
      {findings && <Problems problems={findings.problems} outcome="could not be compared" />}
      {findings?.groups.length === 0 && <p class="empty">None of these files is a copy of another.</p>}
      {findings && findings.groups.length > 0 && <Groups library={library} groups={findings.groups} />}
    </section>
  );
}
