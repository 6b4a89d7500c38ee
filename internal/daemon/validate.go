package daemon

import (
	"crypto/tls"
	"fmt"
	"net"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/remessa/remessa/broker/rabbitmq"
	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/auth"
	"github.com/remessa/remessa/internal/kit/safe"
	"github.com/remessa/remessa/internal/web/access"
	"github.com/remessa/remessa/settlement/starkbank"
)

var (
	accessIDPattern = regexp.MustCompile(`^(project/\d+|organization/\d+/workspace/\d+)$`)
	prefixPattern   = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._:-]{0,199}$`)
)

func (c *Config) require(ok bool, name, cause string) {
	if !ok {
		c.fault(name, cause)
	}
}

// Validate checks everything that the daemon uses.
func (c *Config) Validate() error {
	c.require(c.Rail != "", "RAIL", "is required: sandbox, bankfile, http or starkbank. There is no default, so that nobody simulates a payroll by accident")
	c.ValidateReading()
	c.validateRail()
	c.validateAccess()
	c.validateStorage()
	c.validateWork()
	c.validateHours()
	c.validateWebhook()
	c.validatePublicURL()
	c.validateMail()
	return c.Err()
}

// ValidateReading checks the settings that decide how a file is read.
func (c *Config) ValidateReading() {
	c.require(slices.Contains(railNames, c.Rail) || c.Rail == "", "RAIL",
		fmt.Sprintf("found %q, expected sandbox, bankfile, http or starkbank", c.Rail))
	for i, written := range c.Payers {
		var ok bool
		c.Payers[i], ok = cnab.ParseTaxID(written)
		c.require(ok, "PAYERS", fmt.Sprintf("entry %d is not a CPF or CNPJ with valid check digits", i+1))
	}
	c.Payers = slices.Compact(slices.Sorted(slices.Values(c.Payers)))
}

// needsSafeguards reports whether the rail needs a sign-in and a list of payers. A new rail does.
func (c *Config) needsSafeguards() bool {
	return c.Rail != railSandbox && slices.Contains(railNames, c.Rail)
}

func (c *Config) validateRail() {
	if c.needsSafeguards() && c.Rail != railBankFile { // There, a payer is allowed by its account.
		c.require(len(c.Payers) > 0, "PAYERS", "is required on this rail: the institution's own CNPJs or CPFs, separated by commas, even if only its customers pay")
	}
	c.require(c.RailURL != "" || c.Rail != railHTTP, "RAIL_URL", "is required on the http rail")
	if u, err := url.Parse(c.RailURL); c.RailURL != "" {
		c.require(safe.IsHTTPURL(c.RailURL), "RAIL_URL", "expected an http or https URL")
		c.require(c.Rail != railStarkBank || err == nil && access.IsLoopback(u.Host), "RAIL_URL",
			"on the starkbank rail it may only name a test double on this machine")
	}
	c.require(c.RailLookUpURL == "" || safe.IsHTTPURL(c.RailLookUpURL), "RAIL_LOOKUP_URL", "expected an http or https URL")
	c.require(c.RailRate == 0 || c.RailRate >= 0.5, "RAIL_RATE", "expected 0 for no limit, or at least 0.5 requests a second")
	c.require(c.RailTimeout >= 100*time.Millisecond && c.RailTimeout <= 5*time.Minute, "RAIL_TIMEOUT", "expected from 100ms to 5m")
	c.require(c.RailPoll >= 50*time.Millisecond, "RAIL_POLL", "expected at least 50ms")
	if c.Rail != railStarkBank {
		return
	}
	c.require(len(c.Payers) <= 1, "PAYERS", "one Stark Bank credential pays for one payer: run a daemon for each")
	c.require(c.StarkEnvironment == "sandbox" || c.StarkEnvironment == "production", "STARKBANK_ENVIRONMENT",
		"is required on this rail: sandbox or production")
	c.require(accessIDPattern.MatchString(c.StarkAccessID), "STARKBANK_ACCESS_ID", "expected project/{id}, or organization/{id}/workspace/{id}")
	var err error
	if c.starkKey, err = starkbank.ParseKey(c.StarkKeyPEM); err != nil {
		c.fault("STARKBANK_KEY", "expected the private key, here or in the file that "+EnvPrefix+"STARKBANK_KEY_FILE names, but "+err.Error())
	}
}

const makeToken = "openssl rand -hex 16" //nolint:gosec // It is a command, not a secret.

func (c *Config) validateAccess() {
	c.validateProxies()
	c.validateOpenID()
	var err error
	if c.tokens, err = auth.ParseTokens(c.TokenList); err != nil {
		c.fault("TOKENS", err.Error())
	}
	c.require(c.TokenList == "" || len(c.tokens) > 0, "TOKENS", "expected at least one name:role:secret")
	for _, token := range c.tokens {
		c.refuseGuessable("TOKENS", "the secret of "+token.Name, guessable(token.Secret), makeToken)
	}
	if secret := strings.TrimSpace(c.Token); secret != "" {
		c.refuseGuessable("TOKEN", "it", guessable(secret), makeToken)
		c.require(!slices.ContainsFunc(c.tokens, func(t auth.Token) bool { return t.Secret == secret }), "TOKEN", "is also a named token's secret")
		c.tokens = append(c.tokens, auth.Token{Actor: auth.Admin, Secret: secret})
	}

	_, port, err := net.SplitHostPort(c.HTTPAddr)
	_, portErr := strconv.ParseUint(port, 10, 16)
	c.require(err == nil && portErr == nil, "HTTP_ADDR", fmt.Sprintf("found %q, expected host:port", c.HTTPAddr))
	c.validateApprovalFloor()

	c.require(c.TLSCert == "" || c.TLSKey != "", "TLS_KEY", "is required with "+EnvPrefix+"TLS_CERT")
	c.require(c.TLSKey == "" || c.TLSCert != "", "TLS_CERT", "is required with "+EnvPrefix+"TLS_KEY")
	if c.TLSCert != "" && c.TLSKey != "" {
		if c.certificate, err = tls.LoadX509KeyPair(c.TLSCert, c.TLSKey); err != nil {
			c.fault("TLS_CERT", "the certificate and its key cannot be loaded: "+err.Error())
		}
	}
}

func (c *Config) validateDatabaseURL() {
	if u, err := url.Parse(c.DatabaseURL); c.DatabaseURL != "" {
		c.require(err == nil && (u.Scheme == "postgres" || u.Scheme == "postgresql"), "DATABASE_URL", "expected postgres://user:password@host:port/database")
	}
}

func (c *Config) validateStorage() {
	// Neither parser's message is shown, since it may quote a password.
	if c.AMQPURL != "" {
		c.require(rabbitmq.IsURL(c.AMQPURL), "AMQP_URL", "expected amqp://user:password@host:port/vhost, or amqps://")
	}
	c.require(prefixPattern.MatchString(c.AMQPPrefix) && !strings.HasPrefix(c.AMQPPrefix+".", "amq."), "AMQP_PREFIX",
		"expected letters, digits, dots, hyphens or underscores")
	c.validateDatabaseURL()

	inbox, _ := filepath.Abs(c.Inbox)
	outbox, _ := filepath.Abs(c.OutboxDir())
	data, _ := filepath.Abs(c.Data)
	c.require(inbox != outbox, "OUTBOX", "must not be the inbox: each answer would be taken for a new file")
	c.require(data != inbox && data != outbox, "DATA", "must not be the inbox or the outbox, which the sender can read")
	banks, _ := filepath.Abs(c.BankFolders)
	c.require(!slices.Contains([]string{inbox, outbox, data}, banks), "BANK_FOLDERS", "must not be the inbox, the outbox or the data folder")
	if c.CustomerFolders != "" {
		c.validateCustomerFolders()
	}
	c.require(c.CustomerQuotaMB >= 1 && c.CustomerQuotaMB <= 1<<30, "CUSTOMER_QUOTA_MB", "expected from 1 to 1073741824 MiB a day")
	c.require(c.RetentionDays >= 0 && c.RetentionDays <= 36_500, "RETENTION_DAYS", "expected 0 to keep everything, or up to 36500 days")
}

func (c *Config) validateWork() {
	c.require(len(c.Roles) > 0 && !slices.ContainsFunc(c.Roles, func(r role) bool { return r != roleIngest && r != roleWorker }),
		"ROLES", "expected ingest, worker or both")
	c.require(c.Workers >= 1 && c.Workers <= 4096, "WORKERS", "expected from 1 to 4096")
	c.require(c.ConfirmWindow >= 1 && c.ConfirmWindow <= 4096, "CONFIRM_WINDOW", "expected from 1 to 4096")

	for _, rule := range c.HoldRepeats {
		c.require(slices.Contains(account.HoldingRules, rule) || rule == "none" && len(c.HoldRepeats) == 1, "HOLD_REPEATS",
			fmt.Sprintf("found %q, expected none, or any of reference, date, barcode and batch", rule))
	}
	c.require(c.RepeatDays >= 0 && c.RepeatDays <= 366, "REPEAT_DAYS", "expected from 0 to 366 days")
}

// validateAgainst checks the settings that must agree with the journal's customers.
func (c *Config) validateAgainst(customers *account.Directory) error {
	if !customers.Empty() {
		c.validateCustomerFolders()
	}
	for _, payer := range c.Payers {
		owner := customers.OwnerOf(payer)
		c.require(owner == account.Institution, "PAYERS", fmt.Sprintf("one of them belongs to customer %s: remove it here, or there first", owner))
	}
	c.require(c.Rail != railStarkBank || customers.Empty(), "RAIL", "the journal has customers, and one Stark Bank credential pays for one payer")
	return c.Err()
}
