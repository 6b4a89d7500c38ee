package sheet

import (
	"iter"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/splitter"
)

// A field is what a column holds.
type field int

// The fields, in the order in which they are written.
const (
	nameField field = iota
	documentField
	amountField
	dateField
	referenceField
	keyField
	keyTypeField
	bankField
	branchField
	accountField
	accountDigitField
	accountTypeField
	barcodeField
	methodField
	payerField
	ispbField
	branchDigitField
	operationField
	qrCodeField
	txidField
	purposeField
	dueDateField
	payerBankField
	payerBranchField
	payerAccountField
	resendsField
	revenueField
	taxpayerField
	periodField
	taxReferenceField
	principalField
	fineField
	interestField
	otherEntitiesField
	updateField
	// reasonField is for people. It is not read, and not noted either.
	reasonField
	fieldCount
)

// spellings lists the ways to write one thing. The first is the Portuguese that remessa
// writes, and the second the English.
type spellings []string

var headings = [fieldCount]spellings{
	nameField: {"Nome", "Name", "Nome ou Razão Social", "Razão Social", "Nome completo", "Favorecido",
		"Beneficiário", "Payee", "Payee name"},
	documentField: {"CPF/CNPJ", "Tax ID", "CPF", "CNPJ", "CPF ou CNPJ", "CNPJ/CPF", "CPF/CPNJ", anyDocument,
		"Documento (CPF/CNPJ)", "Documento (CPF ou CNPJ)", "Número do CPF"},
	amountField:        {"Valor", "Amount", "Valor do pagamento", "Valor a pagar", "Valor líquido", "Value"},
	dateField:          {"Data", "Date", "Data de pagamento", "Data de agendamento", "Payment date"},
	referenceField:     {"Referência", "Reference", "Seu número", "ID integração"},
	keyField:           {"Chave PIX", "PIX key", "Chave", "PIX", "Key"},
	keyTypeField:       {"Tipo de chave", "Key type", "Tipo de chave PIX", "PIX key type"},
	bankField:          {"Banco", "Bank", "Código do banco", "Código do Banco / ISPB", "Bank code", "Cód. banco", "Número do banco", "Banco/ISPB", "Banco ou ISPB"},
	branchField:        {"Agência", "Branch", "Número da agência"},
	accountField:       {"Conta", "Account", "Número da conta", "Conta corrente", "Conta Corrente - Receb", "Conta bancária", "Account number"},
	accountDigitField:  {"Dígito da conta", "Account digit", "Dígito", "DV", "DV da conta", "DAC", "Dígito verificador", "Digit", "Check digit"},
	accountTypeField:   {"Tipo de conta", "Account type", "Tipo de Conta (Corrente ou Poupança)"},
	barcodeField:       {"Código de barras", "Barcode", "Linha digitável", "Linha Digitável ou Código de Barras"},
	methodField:        {"Forma", "Method", "Forma de pagamento", "Payment method"},
	payerField:         {"Pagador", "Payer", "CNPJ do pagador", "CPF/CNPJ do pagador", "Payer tax ID"},
	ispbField:          {"ISPB", "ISPB"},
	branchDigitField:   {"Dígito da agência", "Branch digit", "DV da agência"},
	operationField:     {"Operação", "Operation", "Op.", "Operação da conta", "Operação (Caixa)", "Código da operação"},
	qrCodeField:        {"PIX copia e cola", "QR code", "Copia e cola"},
	txidField:          {"Txid", "Txid"},
	purposeField:       {"Finalidade da TED", "TED purpose"},
	dueDateField:       {"Vencimento", "Due date", "Data de vencimento"},
	payerBankField:     {"Banco do pagador", "Payer bank"},
	payerBranchField:   {"Agência do pagador", "Payer branch"},
	payerAccountField:  {"Conta do pagador", "Payer account"},
	resendsField:       {"Reenvio de", "Resend of"},
	revenueField:       {"Código da receita", "Revenue code", "Cód. receita"},
	taxpayerField:      {"Contribuinte com dígito", "Taxpayer with digit", "Contribuinte", "Taxpayer", "CPF/CNPJ do contribuinte", "CNPJ do contribuinte"},
	periodField:        {"Período de apuração", "Tax period", "Competência", "Apuração"},
	taxReferenceField:  {"Número de referência do DARF", "DARF reference number"},
	principalField:     {"Principal", "Principal", "Valor principal", "Valor do INSS"},
	fineField:          {"Multa", "Fine", "Valor da multa"},
	interestField:      {"Juros", "Interest", "Valor dos juros"},
	otherEntitiesField: {"Outras entidades", "Other entities", "Valor de outras entidades"},
	updateField:        {"Atualização monetária", "Monetary update"},
	reasonField:        {"Motivo", "Reason"},
}

// anyDocument is a heading for the payee's CPF or CNPJ, and in other sheets for an invoice's number.
const anyDocument = "Documento"

// These may follow a heading: "Banco do favorecido", "Conta (sem dígito)". Each matches a folded text.
var (
	ofPayee      = regexp.MustCompile(`(favorecido|beneficiario|destinatario|recebedor|titular)$`)
	withDigit    = regexp.MustCompile(`^(conta|contacorrente|numeroconta|agencia)(com|c|e)o?(digito|dv)`)
	withoutDigit = regexp.MustCompile(`^(conta|contacorrente|numeroconta|agencia)(sem|s)o?(digito|dv)`)

	payeeFields = []field{
		nameField, documentField, keyField, keyTypeField, bankField, ispbField,
		branchField, branchDigitField, accountField, accountDigitField, accountTypeField, operationField,
	}
)

// toAccount stands for a Forma that says no more than that the money goes to an account.
const toAccount splitter.Method = "account"

// toCheck stands for the Forma of a row that was refused, and must not be paid until someone has looked at it.
const toCheck splitter.Method = "check"

var (
	methods = map[splitter.Method]spellings{
		splitter.Pix:      {"PIX", "PIX"},
		splitter.TED:      {"TED", "TED"},
		splitter.Transfer: {"Transferência interna", "Internal transfer", "Mesmo banco"},
		splitter.Boleto:   {"Boleto", "Boleto"},
		splitter.Bill:     {"Conta ou guia", "Bill", "Guia", "Conta de consumo"},
		toCheck:           {"Conferir", "Check"},
		toAccount:         {"Transferência", "Transfer"},
	}
	taxKinds = map[splitter.TaxKind]spellings{"darf": {"DARF", "DARF"}, "gps": {"GPS", "GPS"}}
	keyTypes = map[cnab.KeyType]spellings{
		cnab.KeyDocument: {"CPF/CNPJ", "CPF/CNPJ", "CPF", "CNPJ"},
		cnab.KeyPhone:    {"Telefone", "Phone", "Celular"},
		cnab.KeyEmail:    {"E-mail", "E-mail"},
		cnab.KeyRandom:   {"Aleatória", "Random", "Chave aleatória", "EVP"},
	}
	accountTypes = map[splitter.AccountType]spellings{
		"checking": {"Corrente", "Checking", "Conta corrente", "CC"},
		"savings":  {"Poupança", "Savings", "Conta poupança"},
		"salary":   {"Salário", "Salary", "Conta salário"},
		"payment":  {"Pagamento", "Payment", "Conta de pagamento"},
	}
	totalLabels = spellings{"Total", "Total", "Total geral", "Totais", "Valor total", "Total a pagar", "Soma", "Grand total", "Sum"}

	fieldsByHeading    = byFolded(slices.All(headings[:]))
	methodsByName      = byFolded(maps.All(methods))
	taxKindsByName     = byFolded(maps.All(taxKinds))
	keyTypesByName     = byFolded(maps.All(keyTypes))
	accountTypesByName = byFolded(maps.All(accountTypes))
	isRemarkHeading    = byFolded(maps.All(map[bool]spellings{true: {"Descrição", "Description", "Tags", "Observação"}}))
	isTotalLabel       = byFolded(maps.All(map[bool]spellings{true: totalLabels}))
)

// roleHeadings tells, by its folded heading, what a column that is not read is about. The first to match counts.
var roleHeadings = []struct {
	role    role
	heading *regexp.Regexp
}{
	{statusRole, regexp.MustCompile(`status|situacao|^sit$|^resultado|^estado(pagamento|pagto|pgto|transacao|transferencia|saque)|^(payment|payout)state$`)},
	{doneRole, regexp.MustCompile(`^(ja|foi|esta|is|already|valor(ja)?|total|amount|pagamento|date)?(pag[oa]|pg|quitad[oa]|cancelad[oa]|baixa(d[oa])?|estornad[oa]|liquidad[oa]|` +
		`efetuado|realizado|pagou|recebeu|(transferid|depositad)[oa]|(pix|ted)(feit|enviad)[oa]|bloquead[oa]|suspens[oa]|paid|cancell?ed)(on|at|date|sn|simnao)?$|^data(baixa|quitacao|liquidacao|cancelamento|estorno)$|^naopagar$|^comprovantepagamento$`)},
	{consentRole, regexp.MustCompile(`^(pagar|pay|incluir|enviar|aprovad[oa]|aprovacao|autorizad[oa]|liberad[oa]|ativ[oa]|approved|active)(sn|simnao)?$`)},
	{currencyRole, regexp.MustCompile(`moeda|currency|^divisa$|^ccy$`)},
	{operationRole, regexp.MustCompile(`^(tipo)?(operacao|movimento|movimentacao|transacao)$|^(acao|action|dc|cd)$`)},
	{remarkRole, regexp.MustCompile(`^(data|date|cod|tipo|motivo|base|n[oº°]|numero|inscricao|id$)|horas|dias|hours|days`)},
	{netRole, finalHeading},
	{grossRole, regexp.MustCompile(`brut[oa]|gross|^valororiginal$|^(salario|valor)base$|proventos`)},
	{adjustmentRole, regexp.MustCompile(`desconto|abatimento|deduc|retenc|retid[oa]|adiantamento|acrescimo|juros|multa|tarifa|discount|withheld|withholding|` +
		`^(valor|vlr?|total)?(desc|taxas?|impostos?|irrf|ir|inss|iss|vales?|bonus|adicional|fees?|interest|fine)%?$`)},
	{otherSumRole, regexp.MustCompile(`^(valor|vlr?)?total(geral|amount)?$|^(novovalor|saldo|saldodevedor)$|^(valor|vlr?)(corrigido|atualizado|ajustado|aprovado|autorizado|cobrado|negociado)$`)},
}

// finalHeading matches the heading of an amount from which nothing is left to be taken.
var finalHeading = regexp.MustCompile(`liquido|^(valor|vlr?|sal|salario)?liq(apagar|areceber)?$|^net(amount|pay|value|salary|total)?$|` +
	`^(valor|vlr?|total|valortotal|saldo|salario)?(apagar|areceber|atransferir|adepositar|aserpago)$|^(valor|total)(final|devido|pagamento|comdesconto|comjuros)$|^(amountdue|amounttopay|finalamount)$`)

// notOwedOpening matches a remark as it is written, since folding would not tell "Pago de manhã" from "Pagode".
var notOwedOpening = regexp.MustCompile(`(?i)^(j[aá] )?(foi )?(pago|(quit|cancel|estorn)ad[oa]|paid|cancell?ed)\PL`)

// The marks in a column that is not read, as [markOf] leaves them.
var (
	owedMark = regexp.MustCompile(`^((pagamento)?pendente(pagamento)?|(a|para)?pagar|abert[oa]|avencer|vencid[oa]|atrasad[oa]|atraso|devid[oa]|naopag[oa]|nov[oa]|solicitad[oa]|` +
		`aguardando(pagamento)?|(aprovad|autorizad|liberad|pront)[oa](parapagamento|parapagar)?|ativ[oa]|regular|pending|open|unpaid|notpaid|topay|due|overdue|new|requested|approved|ready|active)$`)
	notOwedMark = regexp.MustCompile(`^(ja|foi|jafoi|pagamento|already)?(pag[oa]|quitad[oa]|cancelad[oa]|estornad[oa]|recusad[oa]|rejeitad[oa]|devolvid[oa]|liquidad[oa]|` +
		`suspens[oa]|bloquead[oa]|duplicad[oa]|paid|cancell?ed|refunded|rejected)((dia|on)?\d+|(via|por|no)?(pix|ted|dinheiro))?$|` +
		`^(naopagar|naopague|naodeveserpag|naoenviar|donotpay|dontpay)|^(cancelar|estorno|recebimento|areceber|onhold)$`)
	// settledPhrase may be one cell, or a heading and its cell: "Realizado" under Pagamento.
	settledPhrase = regexp.MustCompile(`^(pagamento|pagto|pgto|payment|pix|ted|transferencia|estado|state)((efetuad|realizad|feit|enviad|concluid)[oa]|ok|done|sent|completed)$`)
	yesMark       = regexp.MustCompile(`^(s|sim|y|yes|x|ok|1|true|verdadeiro|pagar|aprovad[oa]|autorizad[oa]|liberad[oa]|ativ[oa]|approved|[✓✔✅☑]\x{FE0F}?)$`)
	noMark        = regexp.MustCompile(`^(n|nao|no|na|0+|false|falso|☐)$`)
	reaisMark     = regexp.MustCompile(`^(brl|r?\$|real|reais|realbrasileiro|986)$`)
	payingMark    = regexp.MustCompile(`^(\d+|c)$|^(pagamento|pagar|pagto|pgto|pix|ted|doc|boleto|transfer|credit|deposit|saque|salario|folha|inclu|pay)`)
)

func byFolded[T any](all iter.Seq2[T, spellings]) map[string]T {
	index := map[string]T{}
	for value, list := range all {
		for _, spelling := range list {
			index[folded(spelling)] = value
		}
	}
	return index
}

func fieldOf(heading string) (field, bool) {
	name := folded(heading)
	if f, ok := fieldsByHeading[name]; ok {
		return field(f), true
	}
	name = ofPayee.ReplaceAllString(name, "")
	name = withoutDigit.ReplaceAllString(withDigit.ReplaceAllString(name, "$1"), "$1")
	f, ok := fieldsByHeading[name]
	return field(f), ok && slices.Contains(payeeFields, field(f))
}

var idleWords = []string{"de", "do", "da", "em", "opcional", "optional", "obrigatorio", "required", "r$", "reais", "brl"}

// folded drops the case, the accents, the punctuation and the words that tell nothing apart.
// It keeps % and $, so that "Valor %" and "Valor US$" are not taken for "Valor".
func folded(s string) string {
	words := strings.Fields(strings.Map(func(r rune) rune {
		switch {
		case unicode.Is(unicode.Mn, r):
			return -1
		case unicode.In(r, unicode.L, unicode.N, unicode.Sc) || r == '%':
			return unicode.ToLower(r)
		}
		return ' '
	}, norm.NFD.String(s)))
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return slices.Contains(idleWords, w) }), "")
}

// isEnglishDate reports whether the heading of the dates is in English.
func isEnglishDate(heading string) bool { return strings.Contains(folded(heading), "date") }
