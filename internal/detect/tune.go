package detect

import (
	"os"
	"strconv"
)

func T(name string, v float32) float32 {
	if s := os.Getenv(name); s != "" {
		f, _ := strconv.ParseFloat(s, 32)
		return float32(f)
	}
	return v
}
