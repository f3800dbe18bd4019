package explorer_test

import (
	"bufio"
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/stretchr/testify/require"
)

// browser is one tab of headless Chromium, driven by the few DevTools calls that the tests need.
type browser struct {
	t       *testing.T
	socket  *websocket.Conn
	session string
	lastID  int
	loaded  bool
	// complaints holds what the console logged, such as a breach of the content policy, and dialogs.
	complaints []string
}

type object = map[string]any

func newBrowser(t *testing.T) *browser {
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") != "true" {
		t.Skip("chromium is not on PATH")
	}
	require.NoError(t, err)
	socket, response, err := websocket.DefaultDialer.Dial(startChromium(t, program), nil)
	require.NoError(t, err)
	require.NoError(t, response.Body.Close())
	b := &browser{t: t, socket: socket}
	t.Cleanup(func() {
		_ = socket.WriteJSON(object{"id": 0, "method": "Browser.close"}) // it is killed if this fails
		_ = socket.Close()
	})

	var tab struct{ TargetID, SessionID string }
	b.call("Target.createTarget", object{"url": "about:blank"}, &tab)
	b.call("Target.attachToTarget", object{"targetId": tab.TargetID, "flatten": true}, &tab)
	b.session = tab.SessionID
	b.call("Page.enable", nil, nil)
	b.call("Log.enable", nil, nil)
	b.call("Emulation.setFocusEmulationEnabled", object{"enabled": true}, nil)
	return b
}

// startChromium returns the address of its DevTools socket.
func startChromium(t *testing.T, program string) string {
	// Not t.TempDir: Chromium's children may still write here as it is removed.
	profile, err := os.MkdirTemp("", "hookline-chromium-")
	require.NoError(t, err)
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--disable-dev-shm-usage", "--hide-scrollbars",
		"--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
		"--remote-debugging-port=0", "--user-data-dir=" + profile,
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // it does not start as root otherwise
	}
	cmd := exec.Command(program, args...)
	stderr, err := cmd.StderrPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	watchdog := time.AfterFunc(5*time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		watchdog.Reset(5 * time.Second)
		_ = cmd.Wait()
		watchdog.Stop()
		_ = os.RemoveAll(profile)
	})

	var said []string
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if address, found := strings.CutPrefix(lines.Text(), "DevTools listening on "); found {
			watchdog.Stop() // from here on, each read has a deadline
			go func() { _, _ = io.Copy(io.Discard, stderr) }()
			return address
		}
		said = append(said, lines.Text())
	}
	require.FailNow(t, "Chromium did not start", strings.Join(said, "\n"))
	return ""
}

type message struct {
	ID                    int
	Method                string
	Params, Result, Error json.RawMessage
}

func (b *browser) receive() (m message) {
	require.NoError(b.t, b.socket.SetReadDeadline(time.Now().Add(2*time.Minute)))
	require.NoError(b.t, b.socket.ReadJSON(&m))
	switch m.Method {
	case "Page.loadEventFired":
		b.loaded = true
	case "Page.javascriptDialogOpening":
		require.FailNow(b.t, "a script opened a dialog")
	case "Log.entryAdded":
		b.complaints = append(b.complaints, string(m.Params))
	}
	return m
}

func (b *browser) call(method string, params object, result any) {
	b.lastID++
	request := object{"id": b.lastID, "method": method}
	if params != nil {
		request["params"] = params
	}
	if b.session != "" {
		request["sessionId"] = b.session
	}
	require.NoError(b.t, b.socket.WriteJSON(request))
	m := b.receive()
	for m.ID != b.lastID {
		m = b.receive()
	}
	require.Empty(b.t, string(m.Error), method)
	if result != nil {
		require.NoError(b.t, json.Unmarshal(m.Result, result))
	}
}

// load waits for the page that an action leads to.
func (b *browser) load(action func()) {
	b.loaded = false
	for action(); !b.loaded; {
		b.receive()
	}
}

func (b *browser) open(url string) {
	b.load(func() { b.call("Page.navigate", object{"url": url}, nil) })
}

// screen sets the width in pixels, and the light or dark scheme.
func (b *browser) screen(width, height int, scheme string) {
	b.call("Emulation.setDeviceMetricsOverride", object{"width": width, "height": height, "deviceScaleFactor": 1, "mobile": false}, nil)
	b.call("Emulation.setEmulatedMedia", object{"features": []object{{"name": "prefers-color-scheme", "value": scheme}}}, nil)
}

// eval runs an expression of the test's, which the page's content policy does not bind.
func (b *browser) eval(expression string) any {
	var reply struct {
		Result           struct{ Value any }
		ExceptionDetails json.RawMessage
	}
	b.call("Runtime.evaluate", object{"expression": expression, "returnByValue": true}, &reply)
	require.Empty(b.t, string(reply.ExceptionDetails))
	return reply.Result.Value
}

func (b *browser) press(key string) {
	event := map[string]object{
		"Tab":   {"key": "Tab", "windowsVirtualKeyCode": 9},
		"Enter": {"key": "Enter", "windowsVirtualKeyCode": 13, "text": "\r"},
		"Space": {"key": " ", "windowsVirtualKeyCode": 32, "text": " "},
	}[key]
	for _, event["type"] = range []string{"keyDown", "keyUp"} {
		b.call("Input.dispatchKeyEvent", event, nil)
	}
}

func (b *browser) screenshot(path string, width, height int) {
	var shot struct{ Data []byte }
	clip := object{"x": 0, "y": 0, "width": width, "height": height, "scale": 1}
	b.call("Page.captureScreenshot", object{"captureBeyondViewport": true, "clip": clip}, &shot)
	require.NoError(b.t, os.WriteFile(path, shot.Data, 0o644))
}
