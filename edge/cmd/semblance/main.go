// Command semblance makes signatures of pictures, sound and video, searches them, and
// serves the HTTP API and the web app. docs/cli.md describes it.
package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"strconv"
	"strings"
	"syscall"
	"unicode"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/wire"
)

type commands struct {
	Extract    extractCommand    `cmd:"" help:"Print the signature of each file, one item a line."`
	Compare    compareCommand    `cmd:"" help:"Print the distance between two files."`
	Index      indexCommand      `cmd:"" help:"Add files and folders to a collection, or bring it up to date."`
	Search     searchCommand     `cmd:"" help:"Find the indexed items most like each query."`
	Dupes      dupesCommand      `cmd:"" help:"Group the copies among files. Nothing is deleted."`
	Eval       evalCommand       `cmd:"" help:"Score a profile on a folder of group folders."`
	Draw       drawCommand       `cmd:"" help:"Draw a signature, or two with the flow that explains their distance."`
	Profile    profileCommand    `cmd:"" help:"Print a profile's definition, to edit and pass to --profile."`
	Info       infoCommand       `cmd:"" help:"List the collections."`
	Remove     removeCommand     `cmd:"" help:"Remove items from a collection, or the collection. Files are not touched."`
	Export     exportCommand     `cmd:"" help:"Write a collection as one file, which a page can search from any static host."`
	Import     importCommand     `cmd:"" help:"Add the items of an exported file to a collection."`
	Neighbours neighboursCommand `cmd:"" help:"Write each item's nearest others as a small JSON file."`
	Reveal     revealCommand     `cmd:"" help:"Draw what can be rebuilt of a file from its signature alone."`
	Serve      serveCommand      `cmd:"" help:"Serve the HTTP API and the web app."`
	Token      tokenCommands     `cmd:"" help:"Make, list and revoke the server's tokens, even while it runs."`
	Postgres   postgresCommands  `cmd:"" help:"Shard a PostgreSQL database, or give a collection there an HNSW index."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	JSON bool `name:"json" help:"Print JSON, one value a line."`
}

// console is what a command runs in.
type console struct {
	context.Context
	in       io.Reader
	out      *bufio.Writer
	messages io.Writer
	json     bool
	failed   bool
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, in io.Reader, out, messages io.Writer) int {
	var cli commands
	parser := kong.Must(&cli, kong.Name("semblance"), kong.Writers(out, messages),
		kong.Description("Similarity search for pictures, sound and video."),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Vars{"profiles": strings.Join(profile.Names(), ", ")})
	switch {
	case len(args) == 0:
		args = []string{"--help"}
	case args[0] == "help":
		args = append(args[1:], "--help")
	case args[0] == "--version":
		args[0] = "version"
	}
	c := &console{Context: ctx, in: in, out: bufio.NewWriter(out), messages: messages}
	command, err := parser.Parse(args)
	if err != nil {
		c.note("semblance: %v (see semblance --help)", err)
		return 2
	}
	c.json = cli.JSON
	if err := errors.Join(command.Run(c), c.out.Flush()); ctx.Err() != nil && errors.Is(err, context.Canceled) {
		c.note("semblance: interrupted")
		return 130
	} else if err != nil {
		c.fail(err)
	}
	if c.failed {
		return 1
	}
	return 0
}

// note writes a line to standard error.
func (c *console) note(format string, args ...any) {
	fmt.Fprintln(c.messages, printable(fmt.Sprintf(format, args...)))
}

// fail reports an error, and makes the exit status 1. The command may go on.
func (c *console) fail(err error) {
	c.failed = true
	for line := range strings.Lines(err.Error()) {
		c.note("semblance: %s", strings.TrimSuffix(line, "\n"))
	}
}

// print writes a value as JSON if that was asked for, and otherwise the text.
func (c *console) print(value any, format string, args ...any) error {
	if c.json {
		return wire.WriteLine(c.out, value)
	}
	_, err := fmt.Fprintf(c.out, format, args...)
	return err
}

// printable escapes control characters, so that a name cannot drive the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, unicode.IsControl) {
		return strings.Trim(strconv.Quote(text), `"`)
	}
	return text
}

func plural(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprintf("%d %s", n, noun)
}

type versionCommand struct{}

// version is set by the Makefile.
var version = "unknown"

func (versionCommand) Run(c *console) error {
	if info, ok := debug.ReadBuildInfo(); ok && version == "unknown" {
		version = info.Main.Version
	}
	return c.print(map[string]string{"version": version, "go": runtime.Version()}, "semblance %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
