package daemon

import (
	netmail "net/mail"

	"github.com/remessa/remessa/internal/account"
	"github.com/remessa/remessa/internal/operator/controls"
	"github.com/remessa/remessa/internal/pipeline/deliver/mail"
	"github.com/remessa/remessa/internal/web/metrics"
)

func (c *Config) validateMail() {
	if c.SMTPURL == "" {
		return
	}
	if _, err := mail.ParseServer(c.SMTPURL); err != nil {
		c.fault("SMTP_URL", err.Error())
	}
	_, err := netmail.ParseAddress(c.MailFrom)
	c.require(err == nil, "MAIL_FROM", "is required with "+EnvPrefix+"SMTP_URL: an address such as remessa@example.com, or Payments <remessa@example.com>")
}

func (d *Daemon) addMail(hours *account.Hours, gate *controls.Gate, measured *metrics.Metrics) {
	c, count := d.config, measured.WatchMail(d.Journal)
	if c.SMTPURL == "" {
		return
	}
	sender := &mail.Sender{
		Journal: d.Journal, URL: func() string { return c.latest().SMTPURL }, From: c.MailFrom, BaseURL: d.baseURL(),
		Language: c.Language, Sandbox: c.sandbox(), Hours: hours,
		Count: count, WithLease: d.node.WithLease, Now: d.realNow, Log: d.log,
	}
	gate.MailLink = sender.MailLink
	d.services = append(d.services, sender.Run, sender.WatchAccounts)
}
