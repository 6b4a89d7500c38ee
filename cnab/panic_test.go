package cnab_test

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/remessa/remessa/cnab"
	"github.com/remessa/remessa/internal/testing/rig"
)

// entrances are the exported functions, and the zero values whose methods are called too.
var entrances = []any{
	cnab.DateOf, cnab.DecodeText, cnab.ExpectedAccount, cnab.ExpectedBank, cnab.FormatTaxID, cnab.IsKeyOfAnother,
	cnab.IsTxID, cnab.NewReader, cnab.NewRetornoWriter, cnab.NewWriter, cnab.ParseBarcode, cnab.ParsePaddedTaxID,
	cnab.ParsePixKey, cnab.ParseQRTarget, cnab.ParseTaxID, cnab.WithoutBOM,
	cnab.Action(""), cnab.Barcode(""), cnab.Code(""), cnab.Field{}, cnab.Order{}, cnab.Problem{},
	cnab.Reader{}, cnab.RetornoWriter{}, cnab.Summary{}, cnab.Writer{},
	cnab.Account{}, cnab.Refusal{}, cnab.Refusals{},
	cnab.KindOf, cnab.NewRetornoReader, cnab.OccurrenceAt, cnab.Answer{}, cnab.Class(""), cnab.RetornoReader{}, cnab.RetornoSummary{},
}

var badTexts = []string{"", "8", "237", "341", "-", "\xff\x00", "ção", strings.Repeat("8", 44), strings.Repeat("é", 22), strings.Repeat("9", 300)}

// A rewinding reader starts again after its end, so that every call gets the whole file.
type rewinding struct{ file *strings.Reader }

func (r rewinding) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	if err != nil {
		_, _ = r.file.Seek(0, io.SeekStart)
	}
	return n, err
}

// A walk calls a function with every mix of bad arguments, and then the methods of what it returns.
type walk struct {
	t       *testing.T
	samples map[reflect.Type][]any
	called  map[string]bool
}

func TestNothingExportedPanics(t *testing.T) {
	content := write(t, "237", rig.TED(1, day), rig.Pix(2, day), rig.Boleto(3, day)).String()
	orders, summary := read(t, content)
	retorno := file(strings.Split(content, "\r\n")).put(1, 143, "2").String()
	unread, otherBank := rig.TED(1, day), summary.Header
	otherBank.Payer.Bank = "341"
	closed, _ := io.Pipe()
	rig.Must(t, closed.Close())
	w := walk{t: t, called: map[string]bool{}, samples: map[reflect.Type][]any{
		reflect.TypeFor[io.Reader]():    {closed, iotest.ErrReader(errors.New("unreadable")), rewinding{strings.NewReader(content[:700])}, rewinding{strings.NewReader(content)}, rewinding{strings.NewReader(retorno)}},
		reflect.TypeFor[io.Writer]():    {io.Discard},
		reflect.TypeFor[cnab.Account](): {accountAt("341"), accountAt("237")},
		reflect.TypeFor[time.Time]():    {time.Date(12345, 1, 1, 0, 0, 0, 0, time.UTC)},
		reflect.TypeFor[cnab.Header]():  {summary.Header, otherBank, rig.Header("237", 1)},
		reflect.TypeFor[*cnab.Order]():  {orders[0], orders[2], &unread, &cnab.Order{Lot: &cnab.Lot{}}, &cnab.Order{Method: cnab.MethodTax}, &cnab.Order{Method: cnab.MethodBill, Action: cnab.Cancel}},
		reflect.TypeFor[cnab.Result]():  {paid},
	}}
	for _, entrance := range entrances {
		v := reflect.ValueOf(entrance)
		if v.Kind() == reflect.Func {
			_, name, _ := strings.Cut(filepath.Base(runtime.FuncForPC(v.Pointer()).Name()), ".")
			w.call(name, v, 2)
			continue
		}
		for _, value := range w.values(v.Type()) {
			receiver := reflect.New(v.Type())
			receiver.Elem().Set(value)
			w.follow(receiver, 1)
		}
	}
	for _, name := range exportedFunctions(t) {
		if !w.called[name] {
			t.Errorf("%s was not called: add it, or its type, to entrances", name)
		}
	}
}

// values returns a type's zero value, its samples, and values whose every text or number is bad.
func (w *walk) values(t reflect.Type) []reflect.Value {
	values := []reflect.Value{reflect.Zero(t)}
	for _, sample := range w.samples[t] {
		values = append(values, reflect.ValueOf(sample))
	}
	if t.Kind() == reflect.Interface || t.Kind() == reflect.Func {
		return values
	}
	for i, text := range badTexts {
		v := reflect.New(t).Elem()
		spoil(v, text, []int64{0, -1, math.MaxInt64}[i%3])
		values = append(values, v)
	}
	return values
}

func spoil(v reflect.Value, text string, number int64) {
	switch {
	case !v.CanSet():
	case v.Kind() == reflect.String:
		v.SetString(text)
	case v.Type() == reflect.TypeFor[[]byte]():
		v.SetBytes([]byte(text))
	case v.CanInt():
		v.SetInt(number)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		spoil(v.Elem(), text, number)
	case v.Kind() == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		spoil(v.Index(0), text, number)
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			spoil(v.Field(i), text, number)
		}
	}
}

func (w *walk) call(name string, f reflect.Value, depth int, args ...reflect.Value) {
	if n := len(args); n < f.Type().NumIn() {
		for _, v := range w.values(f.Type().In(n)) {
			w.call(name, f, depth, append(slices.Clip(args), v)...)
		}
		return
	}
	defer func() {
		if r := recover(); r != nil {
			w.t.Fatalf("%s%.300s panics: %v", name, fmt.Sprint(args), r)
		}
	}()
	w.called[name] = true
	for _, result := range f.Call(args) {
		w.follow(result, depth-1)
	}
}

// follow uses a result as its caller would: it reads a reader, runs an iterator, or calls its methods.
func (w *walk) follow(v reflect.Value, depth int) {
	switch t := v.Type(); {
	case t == reflect.TypeFor[io.Reader]():
		_, _ = io.Copy(io.Discard, v.Interface().(io.Reader))
	case t.Kind() == reflect.Func && t.CanSeq2():
		for item := range v.Seq2() {
			w.follow(item, depth)
		}
	case depth > 0 && (t.Kind() != reflect.Pointer || !v.IsNil()):
		receiver, ours := strings.CutPrefix(strings.TrimPrefix(t.String(), "*"), "cnab.")
		for i := 0; ours && i < t.NumMethod(); i++ {
			// In reverse order of name, so that Write comes before Close.
			m := t.NumMethod() - 1 - i
			w.call(receiver+"."+t.Method(m).Name, v.Method(m), depth)
		}
	}
}

// exportedFunctions lists the package's functions as "DateOf", and its methods as "Reader.Orders".
func exportedFunctions(t *testing.T) (names []string) {
	t.Helper()
	paths, err := filepath.Glob("*.go")
	rig.Must(t, err)
	for _, path := range slices.DeleteFunc(paths, func(p string) bool { return strings.HasSuffix(p, "_test.go") }) {
		source, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		rig.Must(t, err)
		for _, declaration := range source.Decls {
			f, ok := declaration.(*ast.FuncDecl)
			if !ok || !f.Name.IsExported() {
				continue
			}
			name := f.Name.Name
			if f.Recv != nil {
				name = strings.TrimPrefix(types.ExprString(f.Recv.List[0].Type), "*") + "." + name
			}
			if token.IsExported(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func TestRetornoWriterRefusesWhatNoReaderRead(t *testing.T) {
	orders, summary := read(t, write(t, "237", rig.TED(1, day)).String())
	var out strings.Builder
	w := cnab.NewRetornoWriter(&out, cnab.Header{}, cnab.Retorno{})
	rig.Contains(t, fmt.Sprint(w.Write(orders[0], paid)), "header")
	rig.Contains(t, fmt.Sprint(w.Close()), "header")
	rig.Equal(t, "output", out.String(), "")

	w = cnab.NewRetornoWriter(&out, summary.Header, cnab.Retorno{})
	rig.Contains(t, fmt.Sprint(w.Write(new(rig.TED(1, day)), paid)), "order")
	rig.Must(t, errors.Join(w.Write(orders[0], paid), w.Close()))
}
