package daemon

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/remessa/remessa/ingest"
	"github.com/remessa/remessa/internal/payment"
	"github.com/remessa/remessa/internal/pipeline/pay"
	"github.com/remessa/remessa/settlement"
	"github.com/remessa/remessa/settlement/httprail"
	"github.com/remessa/remessa/settlement/sandbox"
	"github.com/remessa/remessa/settlement/starkbank"
	"github.com/remessa/remessa/splitter"
)

// sandboxTimeout is short, since it is how long a crash delays the payments being processed.
const sandboxTimeout = 2 * time.Second

// rail is the configured rail, with the optional interfaces that it implements.
type rail struct {
	settlement.Rail
	lookUp   settlement.LookUpRail
	provider settlement.Provider
	timeout  time.Duration
	close    func()
	// useCredential makes later calls with the token or the key in the given settings.
	useCredential func(*Config)
}

func (c *Config) openRail(now func() time.Time) rail {
	switch c.Rail {
	case railHTTP:
		r := httprail.New(httprail.Config{
			URL: c.RailURL, LookUpURL: c.RailLookUpURL, Token: c.latest().RailToken, Concurrency: c.workers(), PerSecond: c.RailRate,
		})
		opened := rail{Rail: r, timeout: c.RailTimeout, close: r.Close, useCredential: func(next *Config) { r.SetToken(next.RailToken) }}
		if c.RailLookUpURL != "" {
			opened.lookUp = r
		}
		return opened
	case railStarkBank:
		usual := starkbank.ProductionURL
		if c.sandbox() {
			usual = starkbank.SandboxURL
		}
		r := starkbank.New(starkbank.Config{
			URL: cmp.Or(strings.TrimSuffix(c.RailURL, "/"), usual), AccessID: c.StarkAccessID, Key: c.latest().starkKey,
			Concurrency: c.workers(), PerSecond: c.RailRate, Now: now,
		})
		return rail{
			Rail: r, lookUp: r, provider: r, timeout: c.RailTimeout, close: r.Close,
			useCredential: func(next *Config) { r.SetKey(next.starkKey) },
		}
	case railBankFile:
		return rail{Rail: pay.NoRail{}, timeout: c.RailTimeout, close: func() {}, useCredential: func(*Config) {}}
	case railSandbox:
		return rail{Rail: sandbox.Rail{}, timeout: min(sandboxTimeout, c.RailTimeout), close: func() {}, useCredential: func(*Config) {}}
	}
	// To fall back on the sandbox would report payments as made.
	panic("rail " + c.Rail + " passed validation, and openRail has no case for it")
}

// railNames names the rail by what decides where a call goes. Only the host is shown, since the
// rest of a URL may be secret.
func (c *Config) railNames() payment.Rail {
	address, err := url.Parse(strings.TrimSuffix(c.RailURL, "/"))
	if err != nil || c.Rail == railSandbox || c.Rail == railBankFile || c.Rail == "" {
		return payment.Rail{}
	}
	address.User = nil
	shown, whole := address.Host, address.String()
	if c.Rail == railStarkBank {
		shown, whole = string(c.Rail), whole+" "+c.StarkAccessID
	}
	name := fmt.Sprintf("%s#%.4x", shown, sha256.Sum256([]byte(whole)))
	return payment.Rail{Name: payment.RailName(name), Formerly: trimmed(c.RailFormerly)}
}

// workers keeps to about a second's worth of requests under a rate cap, so
// that payments wait on the queue and not after they are marked sent.
func (c *Config) workers() int {
	if c.RailRate == 0 || c.Rail == railSandbox {
		return c.Workers
	}
	return max(1, int(min(float64(c.Workers), c.RailRate)))
}

func (c *Config) screen() func(*splitter.Details) *splitter.Refusal {
	if c.Rail == railStarkBank {
		return starkbank.Screen
	}
	return nil
}

// Policy returns what is required of a file. It takes test files when no rail is set,
// since they are what a developer checks.
func (c *Config) Policy() ingest.Policy {
	return ingest.Policy{Payers: c.Payers, TakeTests: c.sandbox() || c.Rail == "", Screen: c.screen(), NeedsAccount: c.Rail == railBankFile}
}

// Rules are the payment rules, as set.
func (c *Config) Rules() *payment.Rules {
	return &payment.Rules{
		SendFrom: c.SendFrom, TakePastDates: c.sandbox() || c.Rail == "", HoldRepeats: c.HoldRepeats, RepeatDays: c.RepeatDays,
		Screen: c.screen(), Hours: c.hours(), Rail: c.railNames(),
	}
}
