//go:build goexperiment.simd && (amd64 || arm64)

package vec

import _ "github.com/semblance/semblance/internal/vec/width" // for older processors
