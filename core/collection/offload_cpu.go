package collection

import (
	"math"

	"github.com/semblance/semblance/core/sqfd"
)

// CPU returns the device that every host has: its own vector instructions.
func (c *Collection) CPU() Device {
	workspace, _ := sqfd.NewWorkspace(c.profile.Kernel) // New has checked the kernel
	return &cpu{workspace: workspace}
}

type cpu struct {
	workspace *sqfd.Workspace
	held      []sqfd.Prepared
}

func (d *cpu) Hold(signatures []sqfd.Prepared, _ int) error {
	d.held = signatures
	return nil
}

func (d *cpu) Products(queries []sqfd.Prepared) ([][]float32, error) {
	rows := make([][]float32, len(queries))
	for i, q := range queries {
		d.workspace.SetQuery(q)
		rows[i] = make([]float32, len(d.held))
		for j, s := range d.held {
			rows[i][j] = d.workspace.Product(s.Packed)
		}
	}
	return rows, nil
}

// Shortlists rules nothing out: with no transfer to save, the search may as well see all.
func (d *cpu) Shortlists(queries []sqfd.Prepared, _ int) ([]Shortlist, error) {
	lists := make([]Shortlist, len(queries))
	for i := range lists {
		lists[i].Floor = math.Inf(-1)
	}
	return lists, nil
}
