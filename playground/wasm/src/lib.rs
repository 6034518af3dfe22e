//! Hands `polyasm::playground` to JavaScript. Values that have parts travel as JSON, and an error is its text.

use polyasm::playground;
use wasm_bindgen::prelude::wasm_bindgen;

#[wasm_bindgen]
pub fn catalogue() -> String {
    playground::catalogue()
}

#[wasm_bindgen]
pub struct Project(playground::Project);

#[wasm_bindgen]
impl Project {
    #[wasm_bindgen(constructor)]
    pub fn new(settings: &str) -> Result<Self, String> {
        playground::Project::new(settings).map(Self)
    }

    pub fn add_file(&mut self, name: &str, bytes: Vec<u8>) {
        self.0.add_file(name, bytes);
    }

    pub fn build(&self, format: &str) -> Result<String, String> {
        self.0.build(format)
    }

    pub fn disassemble(&self, name: &str) -> Result<String, String> {
        self.0.disassemble(name)
    }

    pub fn test(&self, name: &str) -> String {
        self.0.test(name)
    }

    pub fn edit(&self, name: &str) -> Editor {
        Editor(playground::Editor::new(&self.0, name))
    }

    pub fn debug(&self, local_time: f64) -> Result<Session, String> {
        playground::Session::new(&self.0, local_time as i64).map(Session)
    }
}

#[wasm_bindgen]
pub struct Editor(playground::Editor);

#[wasm_bindgen]
impl Editor {
    pub fn problems(&mut self) -> String {
        self.0.problems()
    }

    pub fn decorations(&mut self) -> String {
        self.0.decorations()
    }

    pub fn hover(&mut self, line: u32, character: u32) -> Option<String> {
        self.0.hover(line, character)
    }
}

#[wasm_bindgen]
pub struct Session(playground::Session);

#[wasm_bindgen]
impl Session {
    pub fn command(&mut self, command: &str) -> Result<String, String> {
        self.0.command(command)
    }

    pub fn proceed(&mut self) -> String {
        self.0.proceed().to_owned()
    }

    pub fn take_output(&mut self) -> Vec<u8> {
        self.0.take_output()
    }

    pub fn pixels(&mut self) -> Option<Vec<u8>> {
        self.0.pixels()
    }
}
