package main

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// shellCommand runs a line of sh, in which "$0" is the program.
func (s shell) shellCommand(line string) string {
	self, _ := os.Executable()
	command := exec.CommandContext(s.Context(), "sh", "-c", line, self)
	command.Env = append(os.Environ(), "SEMBLANCE_TEST_MAIN=1")
	output, _ := command.CombinedOutput()
	return string(output)
}

// points writes items.jsonl, with a note of some length in each item.
func (s shell) points(count, noteLength int) {
	var lines strings.Builder
	for i := range count {
		const item = `{"id":"item-%04d","points":[[%d]],"weights":[1],"meta":{"note":"note-%04[1]d%[3]s"}}` + "\n"
		fmt.Fprintf(&lines, item, i, i, strings.Repeat("x", noteLength))
	}
	s.write("items.jsonl", lines.String())
}

func TestNoOutputReplacesAFileThatItsCommandDidNotWrite(t *testing.T) {
	s := newShell(t)
	s.picture("photos/a.png", 1)
	s.picture("photos/b.png", 2)
	s.write("logo.svg", `<svg xmlns="http://www.w3.org/2000/svg"/>`)
	s.write("table.jsonl", `{"id":"a.png","shop":"north"}`+"\n")
	s.write("site/neighbours.json", `{"left":"right"}`)
	s.run("index photos --data store", 0)
	s.run("reveal photos/a.png -o revealed.png", 0)
	s.check(os.Symlink("photos/b.png", "link.png"))
	for command, victim := range map[string]string{
		"dupes --html photos/a.png photos/b.png":    "photos/a.png",
		"draw photos/a.png -o photos/a.png":         "photos/a.png",
		"draw photos/a.png -o link.png":             "photos/b.png",
		"draw photos/a.png -o logo.svg":             "logo.svg",
		"draw photos/a.png -o revealed.png":         "revealed.png",
		"reveal revealed.png -o revealed.png":       "revealed.png",
		"reveal photos/a.png -o photos/b.png":       "photos/b.png",
		"export --data store -o photos/a.png":       "photos/a.png",
		"export --data store -o table.jsonl":        "table.jsonl",
		"export --data store -o store/semblance.db": "store/semblance.db",
		"neighbours --data store -o site":           "site/neighbours.json",
	} {
		before := s.contents(victim)
		s.run(command, 1, "choose another")
		if s.contents(victim) != before {
			t.Errorf("%s changed %s", command, victim)
			s.write(victim, before)
		}
	}
}

func TestAnOutputReplacesItsOwnThroughALinkAndKeepsItsMode(t *testing.T) {
	s := newShell(t)
	s.picture("photos/a.png", 1)
	s.run("index photos", 0)
	s.check(os.Mkdir("kept", 0o755))
	for name, command := range map[string]string{
		"all.sma": "export -o ", "all.jsonl": "export -o ", "report.html": "dupes photos --html ",
		"a.svg": "draw photos/a.png -o ", "a.png": "draw photos/a.png -o ", "b.png": "reveal photos/a.png -o ",
	} {
		target := filepath.Join("kept", name)
		s.check(os.Symlink(target, name))
		s.run(command+name, 0)
		s.check(os.Chmod(target, 0o600))
		s.run(command+name, 0)
		s.run(command+target, 0)
		_, notALink := os.Readlink(name)
		if info, err := os.Stat(target); err != nil || info.Mode() != 0o600 || info.Size() == 0 || notALink != nil {
			t.Errorf("%s: %v, %v, %v", name, info, err, notALink)
		}
	}
	s.write("log", "earlier\n")
	s.shellCommand(`"$0" export --json -o /dev/stdout >>log; "$0" export --json -o /dev/stdout | cat >>log`)
	if want := "earlier\n" + s.contents("all.jsonl") + s.contents("all.jsonl"); s.contents("log") != want {
		t.Errorf("standard output got %.300q", s.contents("log"))
	}
}

func TestAFailedExportThroughALinkLeavesTheLastBackup(t *testing.T) {
	s := newShell(t)
	s.points(100, 1000)
	s.run("import items.jsonl", 0)
	s.run("export -o kept/backup.jsonl", 0)
	s.check(os.Symlink("kept/backup.jsonl", "latest.jsonl"))
	before := s.contents("latest.jsonl")
	messages := s.shellCommand(`ulimit -f 16; "$0" export -o latest.jsonl`)
	left, _ := os.ReadDir("kept")
	if !strings.Contains(messages, "file too large") || s.contents("latest.jsonl") != before || len(left) != 1 {
		t.Errorf("%s left %v, and %d bytes of %d", messages, left, len(s.contents("latest.jsonl")), len(before))
	}
}

func TestImportOnAFullDiskSaysWhatItStored(t *testing.T) {
	s := newShell(t)
	s.points(400, 30_000)
	messages := s.shellCommand(`ulimit -f 12000; "$0" import items.jsonl`)
	_, stored, _ := strings.Cut(strings.TrimSpace(s.run("info", 0)), "points\t")
	if !strings.Contains(messages, "no room") || !strings.Contains(messages, "the first "+stored) {
		t.Errorf("with %s stored, import said: %s", stored, messages)
	}
	s.run("import items.jsonl", 0, "imported 400 items")
}

func TestNeighboursRemovesTheListsOfAnInterruptedRun(t *testing.T) {
	s := newShell(t)
	s.points(3, 0)
	s.run("import items.jsonl", 0)
	s.run("neighbours", 0)
	s.check(os.Remove("neighbours/neighbours.json")) // it is written last
	hashed := func(id string) string { return fmt.Sprintf("%x.json", sha256.Sum256([]byte(id))) }
	s.write("neighbours/."+hashed("item-0001")+"12345", `{"id":"item-00`)
	s.write("neighbours/"+hashed("mine"), `{"id":"not a list"}`)
	s.run("remove item-0001", 0)
	s.run("neighbours", 0)
	left, _ := os.ReadDir("neighbours")
	if len(left) != 4 || strings.Contains(fmt.Sprint(left), hashed("item-0001")) {
		t.Errorf("the folder holds %v", left)
	}
}

func TestCheckNamesADamagedItemAndSavesTheRest(t *testing.T) {
	s := newShell(t)
	s.points(50, 0)
	s.run("import items.jsonl --data old", 0)
	s.run("check --data old", 0, "50 intact items")
	s.write("old/semblance.db", strings.ReplaceAll(s.contents("old/semblance.db"), "note-0007", "note-000?"))
	s.run("info --data old", 1, "damaged")
	s.run("check --data old", 1, "item-0007", "49 intact items", "check -o")
	s.run("check --data old -o new", 0, "item-0007")
	s.run("check --data old -o new", 1)
	s.run("info --data new", 0, "49 items")
	s.run("check --data none", 1, "nothing is indexed")
}

func TestRemoveErasesBeforeItReturns(t *testing.T) {
	s := newShell(t)
	s.points(50, 0)
	s.run("import items.jsonl --data store", 0)
	for command, gone := range map[string]string{"item-0007": "note-0007", "-c custom --all": "note-00"} {
		s.run("import items.jsonl --data store", 0)
		s.run("remove --data store "+command, 0)
		if strings.Contains(s.contents("store/semblance.db"), gone) {
			t.Errorf("after remove %s, the store still holds %s", command, gone)
		}
	}
}

func TestATypedFlagBeatsTheEnvironmentEvenWithTheSameValue(t *testing.T) {
	s := newShell(t)
	s.watched()
	s.picture("photos/a.png", 1)
	s.Setenv("SEMBLANCE_DATA", "mine")
	s.run("index photos --data mine", 0)
	if onServer := s.run("info", 0); onServer != "" {
		t.Errorf("the server got %s", onServer)
	}
	s.run("info --server=", 0, "1 item")
	s.run("info --data mine --server "+os.Getenv("SEMBLANCE_SERVER"), 1, "cannot be used together")

	for _, command := range []string{"token", "token list", "token revoke 1234", "check"} {
		s.run(command, 1, "server", "--data")
	}
	if _, err := os.Stat("mine/tokens"); err == nil {
		t.Error("a token was written on this machine")
	}
}
