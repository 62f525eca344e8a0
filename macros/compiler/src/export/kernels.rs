//! Tapes as plain functions, which need no run time.
//!
//! Each kernel takes the time `t`, the variables `x`, the `parameters`, the rest of what is held `h` and its own
//! argument `a`. What only a run would set is written as it is before any: supports give no force, noise is zero, and
//! each switch and each table is decided from its argument.

use std::collections::BTreeSet;

use leastaction_runtime::instruction::{Bank, Instruction, Opcode};
use leastaction_runtime::{Description, Layout, Role, Table, TableCall, Tape};

use super::syntax::Argument::{Input, Number, Output};
use super::syntax::{Syntax, fits_single, is_guard};

/// The time to compile a function grows faster than its length, so none has more instructions than this.
const SECTION: usize = 1_000;

pub(crate) struct Kernels<'a> {
    pub syntax: Syntax,
    pub model: &'a Description,
    pub layout: Layout,
    pub tables: &'a [Table],
    /// What begins the name of everything.
    pub prefix: String,
    /// The functions so far, each after those that it calls.
    pub text: String,
    written: BTreeSet<String>,
    /// A constant that 32 bits cannot hold.
    pub misfit: Option<f64>,
}

fn is_product(role: Role) -> bool {
    matches!(role, Role::JacobianProduct | Role::MassProduct)
}

impl<'a> Kernels<'a> {
    pub fn new(
        syntax: Syntax,
        model: &'a Description,
        tables: &'a [Table],
        prefix: String,
    ) -> Self {
        let (layout, text, written) = (model.layout(), String::new(), BTreeSet::new());
        Self { syntax, model, layout, tables, prefix, text, written, misfit: None }
    }

    pub fn tape(&self, role: Role) -> Option<&'a Tape> {
        self.model.kernels.iter().find(|kernel| kernel.0 == role).map(|kernel| &kernel.1)
    }

    /// Whether a kernel reads any of this part of a bank.
    pub fn reads(&self, role: Role, bank: Bank, part: &std::ops::Range<usize>) -> bool {
        !is_product(role) && self.tape(role).is_some_and(|tape| tape.loads_any(bank, part))
    }

    /// The tables that a kernel looks up.
    pub fn lookups(&self, role: Role) -> impl Iterator<Item = usize> {
        let instructions = self.tape(role).into_iter().flat_map(Tape::instructions);
        instructions
            .filter(|each| each.opcode == Opcode::LookUp)
            .map(|each| TableCall(each.operands[2]).table())
    }

    /// The length of `h`: the discrete variables, the `start(…)` values and the hoisted values.
    pub fn held(&self) -> usize {
        self.layout.discretes.len() + self.layout.captured.len() + self.layout.hoisted.len()
    }

    /// Where a place of the held bank is in `h`.
    pub fn in_held(&self, place: usize) -> usize {
        let Layout { discretes, hoisted, .. } = &self.layout;
        if place >= hoisted.start {
            self.held() - (hoisted.end - place)
        } else {
            place - discretes.start
        }
    }

    pub fn note(&mut self, values: impl IntoIterator<Item = f64>) {
        self.misfit = self.misfit.or_else(|| {
            values.into_iter().find(|&value| self.syntax.is_single && !fits_single(value))
        });
    }

    pub fn add(&mut self, item: &str) {
        self.text += "\n";
        self.text += item;
    }

    /// The statement that runs a kernel on the arrays `h` and `a`. The kernel is written if it has not been.
    pub fn call(&mut self, role: Role, h: &str, a: &str, out: &str) -> String {
        let name = format!("{}_kernel_{}", self.prefix, heck::AsSnakeCase(format!("{role:?}")));
        if let Some(tape) = self.tape(role).filter(|_| self.written.insert(name.clone())) {
            self.write(&name, role, tape);
        }
        format!("{name}(t, x, parameters, {h}, {a}, {out});")
    }

    fn write(&mut self, name: &str, role: Role, tape: &Tape) {
        let lines = Vec::from_iter(
            tape.instructions().map(|instruction| self.statement(role, instruction)),
        );
        let banks =
            [Number("t"), Input("x"), Input("parameters"), Input("h"), Input("a"), Output("out")];
        let mut body =
            Vec::from_iter((!lines.is_empty()).then(|| self.syntax.array("r", tape.registers + 1)));
        if lines.len() <= SECTION {
            body.extend(lines);
        } else {
            for (number, section) in lines.chunks(SECTION).enumerate() {
                let (name, arguments) =
                    (format!("{name}_{number}"), [&banks[..], &[Output("r")]].concat());
                let apart = if self.syntax.is_c() { "" } else { "#[inline(never)]\n" };
                self.add(
                    &(apart.to_owned()
                        + &self.syntax.function(&name, &arguments, (false, false), section)),
                );
                body.push(format!("{name}(t, x, parameters, h, a, out, r);"));
            }
        }
        self.add(&self.syntax.function(name, &banks, (false, false), &body));
    }

    fn statement(&mut self, role: Role, instruction: Instruction) -> String {
        let (Instruction { opcode, target, operands }, syntax) = (instruction, self.syntax);
        let registers = &operands.map(|register| format!("r[{register}]"));
        let value = match opcode {
            Opcode::Store => return format!("out[{target}] = {};", registers[0]),
            Opcode::Load => self.load(role, operands[0], operands[1] as usize),
            Opcode::Constant => {
                self.note(Some(instruction.value()).filter(|&value| !is_guard(value)));
                syntax.number(instruction.value())
            }
            Opcode::SinCos => {
                // Either result may take the register of the angle, which is then written last.
                let mut both = [(target, Opcode::Sin), (operands[1], Opcode::Cos)];
                both.sort_by_key(|result| result.0 == operands[0]);
                return both
                    .map(|(register, opcode)| {
                        format!("r[{register}] = {};", syntax.operation(opcode, registers))
                    })
                    .join(" ");
            }
            Opcode::LookUp => format!("{}({})", self.look_up(TableCall(operands[2])), registers[0]),
            _ => syntax.operation(opcode, registers),
        };
        format!("r[{target}] = {value};")
    }

    fn load(&self, role: Role, bank: u32, place: usize) -> String {
        let layout = &self.layout;
        match [Bank::Time, Bank::State, Bank::Held, Bank::Driven, Bank::Argument][bank as usize] {
            Bank::Time => "t".into(),
            Bank::State => format!("x[{place}]"),
            Bank::Held if is_product(role) => format!("h[{place}]"),
            Bank::Held if place < layout.parameters.end => format!("parameters[{place}]"),
            Bank::Held if place < layout.captured.end || place >= layout.hoisted.start => {
                format!("h[{}]", self.in_held(place))
            }
            Bank::Held => self.syntax.number(f64::from(layout.rows.contains(&place))),
            // No starting value is given in place of a declared one.
            Bank::Argument if role != Role::Start => format!("a[{place}]"),
            Bank::Argument | Bank::Driven => self.syntax.number(0.0),
        }
    }

    /// The name of a function for one derivative of a table: a bisection, and then Σ cₖ (x − x₀)ᵏ.
    fn look_up(&mut self, call: TableCall) -> String {
        let (table, syntax) = (&self.tables[call.table()], self.syntax);
        let (name, count) = (
            format!("{}_table_{}_{}", self.prefix, call.table(), call.order()),
            table.points().len(),
        );
        if !self.written.insert(name.clone()) {
            return name;
        }
        let row = |number: usize| {
            let piece = table.piece(number);
            let differentiated = move |k: usize| {
                let falling = (k + 1..=k + call.order()).product::<usize>() as f64;
                piece.coefficients.get(k + call.order()).map_or(0.0, |c| falling * c)
            };
            [piece.origin].into_iter().chain((0..4).map(differentiated))
        };
        let rows = Vec::from_iter((1..=count + 1).flat_map(row));
        self.note(rows.iter().step_by(5).copied().chain(table.points().map(|point| point.1)));
        let (pieces, end) = (format!("{name}_pieces"), count + 1);
        self.add(&syntax.constant(&pieces, &rows, false));
        let lines = match syntax.is_c() {
            true => vec![
                format!("int low = 0, high = {end};"),
                format!(
                    "while (high - low > 1) {{ int middle = (low + high) / 2; if ({pieces}[5 * middle] <= x) low = middle; else high = middle; }}"
                ),
                format!("const {} *c = {pieces} + 5 * low;", syntax.real()),
                "x -= c[0];".into(),
                "return c[1] + x * (c[2] + x * (c[3] + x * c[4]));".into(),
            ],
            false => vec![
                format!("let pieces = {}.as_chunks::<5>().0;", pieces.to_uppercase()),
                "let c = &pieces[pieces[1..].partition_point(|c| c[0] <= x)];".into(),
                "let x = x - c[0];".into(),
                "c[1] + x * (c[2] + x * (c[3] + x * c[4]))".into(),
            ],
        };
        self.add(&syntax.function(&name, &[Number("x")], (false, true), &lines));
        name
    }
}
