package render

import (
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// probe shows the report in a frame, opens all of it, and prints what the browser made of it.
const probe = `<!doctype html><link rel="icon" href="data:,"><pre id="result"></pre>
<iframe src="/report" width="700" height="600" onload="inspect(this.contentWindow)"></iframe>
<script>
function inspect(frame) {
  const page = frame.document, all = selector => [...page.querySelectorAll(selector)];
  all("details").forEach(details => details.open = true);
  const brightness = colour => colour.match(/\d+/g).slice(0, 3).reduce((sum, part) => sum + Number(part), 0) / 3;
  const body = frame.getComputedStyle(page.body), visible = selector => all(selector).filter(e => e.getBoundingClientRect().width > 0).length;
  document.getElementById("result").textContent = JSON.stringify({
    Background: brightness(body.backgroundColor), Ink: brightness(body.color), Ran: window.ran === true,
    Overflows: page.documentElement.scrollWidth > frame.innerWidth, Sections: all("section").map(section => section.id),
    Bars: visible(".waterfall i"), Marks: visible("#timeline i"), Stacks: visible(".stack pre"),
    BrokenLinks: all("a").filter(link => !page.getElementById(link.hash.slice(1))).length,
    ShowsMarkup: page.body.innerText.includes("<script>parent.ran=true<" + "/script>"),
  });
}
</script>`

func findBrowser(t *testing.T) string {
	for _, name := range []string{os.Getenv("CHROMIUM"), "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CHROMIUM") != "" {
		t.Fatal("CHROMIUM names no program")
	}
	t.Skip("no Chromium on PATH")
	return ""
}

func TestInABrowser(t *testing.T) {
	browser, report := findBrowser(t), rendered(t, incident(t), FormatHTML, Screen{})
	var mu sync.Mutex
	requested := map[string]bool{}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		requested[r.URL.Path] = true
		_, _ = fmt.Fprint(w, map[string]string{"/": probe, "/report": report}[r.URL.Path])
	}))
	defer server.Close()

	for scheme, name := range []string{"dark", "light"} {
		args := []string{
			"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking", "--disable-component-update",
			"--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--user-data-dir=" + t.TempDir(),
			fmt.Sprint("--blink-settings=preferredColorScheme=", scheme), "--dump-dom", server.URL,
		}
		if os.Geteuid() == 0 {
			args = append(args, "--no-sandbox") // Chromium does not start as root without it
		}
		dom, err := exec.CommandContext(t.Context(), browser, args...).Output()
		require.NoError(t, err)
		_, result, _ := strings.Cut(string(dom), `<pre id="result">`)
		result, _, _ = strings.Cut(result, "</pre>")
		var got struct {
			Background, Ink                  float64
			Ran, Overflows, ShowsMarkup      bool
			Sections                         []string
			Bars, Marks, Stacks, BrokenLinks int
		}
		require.NoError(t, json.Unmarshal([]byte(html.UnescapeString(result)), &got), string(dom))
		assert.Equal(t, []string{"findings", "timeline", "goroutines"}, got.Sections)
		assert.Equal(t, name == "dark", got.Background < 60 && got.Ink > 200, name)
		assert.Equal(t, name == "light", got.Background > 200 && got.Ink < 60, name)
		assert.Positive(t, min(got.Bars, got.Marks, got.Stacks))
		assert.True(t, got.ShowsMarkup && !got.Ran, "markup from the log is shown as text")
		assert.False(t, got.Overflows)
		assert.Zero(t, got.BrokenLinks)
	}
	mu.Lock()
	defer mu.Unlock()
	assert.Equal(t, map[string]bool{"/": true, "/report": true}, requested)
}
