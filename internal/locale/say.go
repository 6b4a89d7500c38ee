package locale

import "github.com/remessa/remessa/message"

// Language returns the locale's formats, and its way of writing numbers and dates.
func (l Locale) Language() *message.Language {
	if l == Portuguese {
		return &message.Language{Formats: messages().portuguese, Thousands: ".", DayFirst: true}
	}
	return message.English
}

// Say writes a message, or whatever carries one.
func (l Locale) Say(m message.Carrier) string { return m.Message().In(l.Language()) }

// Term translates a fixed text, such as the name of a state.
func (l Locale) Term(english string) string { return l.Say(message.Term(english)) }
