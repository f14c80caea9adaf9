//go:build goexperiment.simd && (amd64 || arm64)

package vec

import _ "github.com/semblance/semblance/core/internal/vec/width" // for older processors
