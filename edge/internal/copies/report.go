package copies

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"encoding/json/jsontext"
	"fmt"
	"html/template"
	"io"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/semblance/semblance/core/profile"
	"github.com/semblance/semblance/edge/internal/console"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

var (
	//go:embed report.html
	reportTemplate string
	//go:embed report.js
	reportScript string
)

// Reports is the kind of file that [Result.WriteReport] makes.
func Reports() output.Kind {
	const start = `<!doctype html>\n<html lang="en">\n(<meta .*>\n){3}<title>Copies</title>\n`
	return output.Kind{Command: "dupes", Wrote: output.StartsWith(start)}
}

type page struct {
	Result
	Groups, Shared [][]*card
	Policy         string
	Script         template.JS
}

// card is a file as the report shows it.
type card struct {
	File
	Name, Folder string
	Facts        []string
	// Quoted is the ID as JSON, which keeps any character through the parsing of HTML.
	Quoted string
	// Kind, if not empty, is that of a recording that can be played from URL.
	Kind           profile.Media
	URL, Thumbnail template.URL
}

// WriteReport writes one page that shows the groups, and lets the reader make a list of files. Its
// thumbnails are inside it, and its players find their files from the folder where it is to be saved.
func (r Result) WriteReport(ctx context.Context, w io.Writer, folder string) error {
	sum := sha256.Sum256([]byte(reportScript))
	p := page{
		Result: r,
		Groups: cardsOf(r.Groups),
		Shared: cardsOf(r.Shared),
		Policy: "default-src 'none'; img-src data:; media-src 'self' file:; style-src 'unsafe-inline'; " +
			"script-src 'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'",
		Script: template.JS(reportScript),
	}
	cards := slices.Concat(slices.Concat(p.Groups, p.Shared)...)
	originals := media.NewOriginals()
	err := cores.Each(len(cards), func(i int) error {
		cards[i].addPreview(ctx, originals, folder)
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	helpers := template.FuncMap{"plural": console.Plural, "printable": console.Printable}
	return template.Must(template.New("").Funcs(helpers).Parse(reportTemplate)).Execute(w, p)
}

func cardsOf(groups []Group) [][]*card {
	cards := make([][]*card, len(groups))
	for i, group := range groups {
		for _, f := range group.Files {
			folder, name := path.Split(filepath.ToSlash(f.ID))
			quoted, _ := jsontext.AppendQuote(nil, f.ID) // an ID is valid UTF-8
			shown := &card{File: f, Name: name, Folder: folder, Facts: f.facts(), Quoted: string(quoted)}
			cards[i] = append(cards[i], shown)
		}
	}
	return cards
}

// addPreview leaves a card without one if the file cannot be shown.
func (c *card) addPreview(ctx context.Context, originals *media.Originals, folder string) {
	if c.source.Path == "" {
		return
	}
	if thumbnail, err := originals.Thumbnail(ctx, c.source); err == nil {
		c.Thumbnail = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(thumbnail))
	}
	c.Kind = c.header().player
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(c.source.Path)}
	if relative, err := filepath.Rel(folder, c.source.Path); err == nil {
		address = url.URL{Path: "./" + filepath.ToSlash(relative)}
	}
	c.URL = template.URL(address.String())
}

func (f File) facts() (facts []string) {
	if f.Width > 0 {
		facts = append(facts, fmt.Sprintf("%d × %d", f.Width, f.Height))
	}
	if f.Seconds > 0 {
		facts = append(facts, time.Duration(f.Seconds*float64(time.Second)).Round(time.Second/10).String())
	}
	if f.source.Path != "" {
		facts = append(facts, sizeText(f.Bytes), time.Unix(0, f.source.Modified).Format("2006-01-02 15:04"))
	}
	return facts
}

func sizeText(bytes int64) string {
	if bytes < 1e6 {
		return fmt.Sprintf("%.1f KB", float64(bytes)/1e3)
	}
	return fmt.Sprintf("%.1f MB", float64(bytes)/1e6)
}
