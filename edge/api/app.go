package api

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/labstack/echo/v4"
)

// app serves the web app's files, compressed and with validators.
type app struct {
	files fs.FS
	// prepared holds a func() (appFile, error) for each file that has been asked for.
	prepared sync.Map
}

type appFile struct {
	hash              string
	plain, compressed []byte
}

var (
	// hashedName matches the files that the bundler names after their content.
	hashedName = regexp.MustCompile(`^assets/.+-[\w-]{8}\.\w+$`)
	// acceptsGzip matches gzip in Accept-Encoding, unless its weight is 0.
	acceptsGzip = regexp.MustCompile(`(?i)(^|,)\s*gzip\s*(,|$|;\s*q=(1|0\.0*[1-9]))`)
)

func (a *app) serve(c echo.Context) error {
	r := c.Request()
	name := path.Clean("./" + r.URL.Path)
	if strings.HasSuffix(r.URL.Path, "/") {
		name = path.Join(name, "index.html")
	}
	info, err := fs.Stat(a.files, name)
	if err != nil || info.IsDir() || r.Method != http.MethodGet && r.Method != http.MethodHead {
		return echo.ErrNotFound
	}
	prepare, _ := a.prepared.LoadOrStore(name, sync.OnceValues(func() (appFile, error) { return a.read(name) }))
	file, err := prepare.(func() (appFile, error))()
	if err != nil {
		return err
	}

	header := c.Response().Header()
	header.Set(echo.HeaderCacheControl, "no-cache")
	if hashedName.MatchString(name) {
		header.Set(echo.HeaderCacheControl, "public, max-age=31536000, immutable")
	}
	contentType := mime.TypeByExtension(path.Ext(name))
	if contentType == "" {
		contentType = http.DetectContentType(file.plain)
	}
	header.Set(echo.HeaderContentType, contentType)
	header.Add(echo.HeaderVary, echo.HeaderAcceptEncoding)
	content, tag := file.plain, file.hash
	if len(file.compressed) < len(content) && acceptsGzip.MatchString(r.Header.Get(echo.HeaderAcceptEncoding)) {
		header.Set(echo.HeaderContentEncoding, "gzip")
		content, tag = file.compressed, file.hash+"-gzip"
	}
	header.Set("ETag", `"`+tag+`"`)
	http.ServeContent(c.Response(), r, name, time.Time{}, bytes.NewReader(content))
	return nil
}

func (a *app) read(name string) (appFile, error) {
	plain, err := fs.ReadFile(a.files, name)
	if err != nil {
		return appFile{}, err
	}
	var compressed bytes.Buffer
	writer := gzip.NewWriter(&compressed)
	_, _ = writer.Write(plain) // a buffer never fails
	_ = writer.Close()
	hash := sha256.Sum256(plain)
	return appFile{fmt.Sprintf("%x", hash[:12]), plain, compressed.Bytes()}, nil
}
