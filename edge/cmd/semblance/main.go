// Command semblance makes signatures of pictures, sound and video, searches them, and serves the
// HTTP API and the web app. docs/cli.md describes it.
//
// Each command is a struct of flags with a Run method, which parses and prints. The work is done by
// the packages in edge/internal.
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
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/input"
)

type commands struct {
	Extract    extractCommand    `cmd:"" help:"Print the signature of each file, one item a line."`
	Compare    compareCommand    `cmd:"" help:"Print the distance between two files."`
	Index      indexCommand      `cmd:"" help:"Add files and folders to a collection, or bring it up to date."`
	Search     searchCommand     `cmd:"" help:"Find the indexed items most like each query."`
	Match      matchCommand      `cmd:"" help:"Say whether a collection holds a copy of each file. No picture is sent."`
	Dupes      dupesCommand      `cmd:"" help:"Group the copies among files. Nothing is deleted."`
	Eval       evalCommand       `cmd:"" help:"Score a profile on a folder of group folders."`
	Draw       drawCommand       `cmd:"" help:"Draw a signature, or two with what explains their distance."`
	Profile    profileCommand    `cmd:"" help:"Print a profile's definition, to edit and pass to --profile."`
	Info       infoCommand       `cmd:"" help:"List the collections."`
	Check      checkCommand      `cmd:"" help:"Name a store's damaged items, and copy the rest to a new store."`
	Rebuild    rebuildCommand    `cmd:"" help:"Make a collection again under another profile, keeping IDs and fields."`
	Remove     removeCommand     `cmd:"" help:"Remove items, or a whole collection. Files are not touched."`
	Export     exportCommand     `cmd:"" help:"Write a collection as one file, which a page can search from any host."`
	Import     importCommand     `cmd:"" help:"Add the items of an exported file to a collection."`
	Neighbours neighboursCommand `cmd:"" help:"Write each item's nearest others as a small JSON file."`
	Reveal     revealCommand     `cmd:"" help:"Draw what can be rebuilt of a file from its signature alone."`
	Serve      serveCommand      `cmd:"" envprefix:"SEMBLANCE_" help:"Serve the HTTP API and the web app."`
	Token      tokenCommands     `cmd:"" help:"Make, list and revoke the server's tokens, even while it runs."`
	Postgres   postgresCommands  `cmd:"" help:"Shard a PostgreSQL database, or give a collection there an HNSW index."`
	Version    versionCommand    `cmd:"" help:"Print the version."`

	JSON bool `name:"json" help:"Print JSON, one value a line."`
}

// Exit statuses.
const (
	succeeded   = 0
	failed      = 1
	badUsage    = 2
	interrupted = 130
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	os.Exit(run(ctx, os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
}

func run(ctx context.Context, args []string, in io.Reader, out, messages io.Writer) int {
	var cli commands
	parser := kong.Must(&cli,
		kong.Name("semblance"),
		kong.Description("Similarity search for pictures, sound and video."),
		kong.Writers(out, messages),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
		kong.Vars{"profiles": strings.Join(profile.Names(), ", "), "rate": rateHelp},
		kong.BindTo(ctx, (*context.Context)(nil)))
	c := &console.Console{In: in, Out: bufio.NewWriter(out), Messages: messages}
	command, err := parser.Parse(expandAliases(args))
	if err == nil {
		err = refuseRepeats(command)
	}
	if err != nil {
		c.Note("semblance: %v (see semblance --help)", err)
		return badUsage
	}
	c.JSON = cli.JSON
	err = command.Run(c)
	err = errors.Join(err, c.Out.Flush())
	if ctx.Err() != nil && errors.Is(err, context.Canceled) {
		c.Note("semblance: interrupted")
		return interrupted
	}
	if err != nil && !errors.Is(err, input.ErrReported) {
		c.Fail(err)
	}
	if len(c.Failures()) > 0 {
		return failed
	}
	return succeeded
}

// refuseRepeats is for the flags that a user may give twice to mean both. The parser would keep only
// the last, and so a match could pass over a whole collection.
func refuseRepeats(command *kong.Context) error {
	given := map[string]bool{}
	for _, step := range command.Path {
		flag := step.Flag
		if flag == nil || flag.IsCumulative() || flag.Name != "collection" && flag.Name != "filter" {
			continue
		}
		if given[flag.Name] {
			return fmt.Errorf("--%s can be given only once", flag.Name)
		}
		given[flag.Name] = true
	}
	return nil
}

func expandAliases(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return append(args[1:], "--help")
	case args[0] == "--version":
		return append([]string{"version"}, args[1:]...)
	}
	return args
}

type versionCommand struct{}

// version is set by the Makefile.
var version = "unknown"

func (versionCommand) Run(c *console.Console) error {
	if info, ok := debug.ReadBuildInfo(); ok && version == "unknown" {
		version = info.Main.Version
	}
	return c.Print(map[string]string{"version": version, "go": runtime.Version()},
		"semblance %s (%s, %s/%s)\n", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
