package evidence

import (
	"strconv"

	"github.com/semblance/semblance/core/fingerprint"
	"github.com/semblance/semblance/internal/detect"
)

var (
	privateAlike                = int(T("PALIKE", 11))
	privateSizes, privateAngles = int(T("PS", 2)), int(T("PA", 5))
)

func comparePrivately(query *picture, f fingerprint.Fingerprint, hits []pair) fingerprint.Evidence {
	stored := pictureOf(f)
	poses := make([]pose, len(hits))
	for i, h := range hits {
		poses[i] = poseOf(query.points[h.query].Mark, stored.points[h.stored].Mark, h.mirrored)
	}
	var best pose
	most := 0
	for i := 0; i < len(hits); i += 1 + len(hits)/mostSeeds {
		var count, sizes, angles int
		last := -1
		for j, p := range poses {
			if int(hits[j].stored) != last && poses[i].near(p, privateSizes+1, privateAngles+1) {
				last = int(hits[j].stored)
				count++
				sizes += (p.size-poses[i].size+32)&63 - 32
				angles += (p.angle-poses[i].angle+64)&127 - 64
			}
		}
		if count > most {
			most, best = count, poses[i]
			best.size += (2*sizes+count+2*count*64)/(2*count) - 64
			best.angle += (2*angles+count+2*count*64)/(2*count) - 64
		}
	}
	if most < leastSeed {
		return unrelated()
	}
	var flip uint32
	if best.mirrored {
		flip = detect.MirrorMask
	}
	taken := make([]bool, len(query.points))
	var bySize [fingerprint.SizeSteps][]uint16
	for i := range query.points {
		size := query.points[i].Size
		bySize[size] = append(bySize[size], uint16(i))
	}
	ft := map[string]float64{"seed": float64(most)}
	var cells [64]cell
	var at []vector
	for j := range stored.points {
		s := &stored.points[j]
		found, least := -1, privateAlike+1
		for d := -privateSizes; d <= privateSizes; d++ {
			for _, i := range bySize[(int(s.Size)-best.size+d)&63] {
				q := &query.points[i]
				if u := unlikeness(q.Word^s.Word^flip, q.Weak); u < least && !taken[i] && best.near(poseOf(q.Mark, s.Mark, best.mirrored), privateSizes, privateAngles) {
					found, least = int(i), u
				}
			}
		}
		g := 0
		if s.Graphic {
			g = 1
		}
		ft["m"+strconv.Itoa(j)] = float64(((int(s.X)*512+int(s.Y))*2+g)*32 + least)
		c := &cells[s.Y/64*8+s.X/64]
		c.marks[0]++
		if s.Graphic {
			c.graphic[0]++
			ft["sG"]++
		} else {
			ft["sP"]++
		}
		if found >= 0 {
			taken[found] = true
			c.agreed++
			ft["n"]++
			ft["u"] += float64(least)
			at = append(at, s.at)
			if !s.Graphic {
				ft["nP"]++
			}
		}
	}
	if Dump != nil {
		ft["nq"] = float64(len(query.points))
		Dump(ft)
	}
	e := fingerprint.Evidence{Relation: fingerprint.Shares, Marks: int(ft["n"])}
	if ft["nP"] >= 14 && ft["nP"]/ft["sP"] > 0.3*(ft["n"]-ft["nP"])/(ft["sG"]+1) || ft["n"] > 0.6*float64(len(stored.points)) {
		e.Relation = fingerprint.Edited
	}
	return e
}
