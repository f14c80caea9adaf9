// Package copies finds the copies among files, and writes a report of them.
package copies

import (
	"context"
	_ "embed"
	"encoding/base64"
	"fmt"
	"html/template"
	"io"
	"os"

	"github.com/semblance/semblance/core/signature"
	"github.com/semblance/semblance/edge/internal/output"
	"github.com/semblance/semblance/edge/media"
	"github.com/semblance/semblance/internal/cores"
)

//go:embed report.html
var reportPage string

// reported is one file in the report.
type reported struct {
	ID, Size  string
	Thumbnail template.URL
}

// WriteReport writes the groups as one page.
func WriteReport(ctx context.Context, w io.Writer, groups [][]string, sources map[string]signature.Source) error {
	originals, report := media.NewOriginals(), make([][]reported, len(groups))
	err := cores.Each(len(groups), func(i int) error {
		for _, id := range groups[i] {
			entry := reported{ID: id}
			if info, err := os.Stat(sources[id].Path); err == nil {
				entry.Size = fmt.Sprintf("%.0f KB", float64(info.Size())/1000)
			}
			if thumbnail, err := originals.Thumbnail(ctx, sources[id]); err == nil {
				entry.Thumbnail = template.URL("data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(thumbnail))
			}
			report[i] = append(report[i], entry)
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return template.Must(template.New("").Parse(reportPage)).Execute(w, report)
}

// Reports is the kind of file that [WriteReport] makes.
func Reports() output.Kind {
	const start = `<!doctype html>\n<html lang="en">\n(<meta .*>\n){3}<title>Copies</title>\n`
	return output.Kind{Command: "dupes", Wrote: output.StartsWith(start)}
}
