//! The Node addon. Requests and replies cross as one JSON string, and no failure crosses as an exception.

use std::{
    collections::{BTreeMap, HashMap},
    io::{self, Write},
    path::PathBuf,
    sync::{Arc, LazyLock},
    time::Duration,
};

use napi::{
    Env, Status,
    bindgen_prelude::{Function, Object, Utf16String},
    threadsafe_function::ThreadsafeFunctionCallMode,
};
use napi_derive::napi;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::{
    cancel::Cancel,
    cli::{self, Reader},
    config::Options,
    environment::Environment,
    error::{Code, Error, Result},
    json,
    ops::{self, Event, Library, Lifetime, Reply, tools::Tool},
};

/// Threads of our own, so that a long script never holds one of the four that Node's file calls share.
static POOL: LazyLock<io::Result<tokio::runtime::Runtime>> = LazyLock::new(|| {
    tokio::runtime::Builder::new_current_thread()
        .thread_name("repertoire-call")
        .thread_keep_alive(Duration::from_secs(2))
        .build()
});

#[derive(Deserialize)]
struct CoreOptions {
    cwd: PathBuf,
    env: BTreeMap<String, String>,
    home: Option<PathBuf>,
    config: Option<Value>,
    config_file: Option<PathBuf>,
    bundled_dir: Option<PathBuf>,
}

#[napi]
pub struct Core {
    library: Result<Arc<Library>>,
    running: Arc<Mutex<HashMap<u32, Cancel>>>,
}

#[napi]
impl Core {
    #[napi(constructor, catch_unwind)]
    pub fn new(options: String, on_event: Function<String, ()>) -> napi::Result<Self> {
        // Weak, so that an idle plugin never keeps Node alive.
        let on_event = on_event.build_threadsafe_function().weak::<true>().build()?;
        let library = json::parse_request(&options)
            .and_then(|options| json::typed(options, Code::InvalidConfig, "createPlugin"))
            .map(|options: CoreOptions| {
                let CoreOptions { cwd, env, home, config, config_file, bundled_dir } = options;
                let options = Options {
                    environment: Environment { cwd, variables: env },
                    home,
                    config,
                    config_file,
                    bundled_dir,
                };
                Arc::new(Library::new(options, Lifetime::Live, move |event| {
                    if let Ok(event) = serde_json::to_string(&event) {
                        on_event.call(event, ThreadsafeFunctionCallMode::NonBlocking);
                    }
                }))
            });
        Ok(Self { library, running: Arc::default() })
    }

    #[napi(catch_unwind)]
    pub fn call<'env>(&self, env: &'env Env, id: u32, request: String) -> napi::Result<Object<'env>> {
        self.start(env, id, move |library, cancel| answer(library, &request, cancel))
    }

    #[napi(catch_unwind)]
    pub fn call_sync(&self, request: String) -> Utf16String {
        reply_text(
            &self
                .library
                .as_ref()
                .map_or_else(|error| Err(error.clone()).into(), |library| answer(library, &request, Cancel::default())),
        )
    }

    #[napi(catch_unwind)]
    pub fn cancel(&self, id: u32) {
        self.running.lock().get(&id).into_iter().for_each(Cancel::cancel);
    }

    #[napi(catch_unwind)]
    pub fn tools(&self) -> String {
        // With settings that do not load, the default tools are there to report that.
        let config =
            self.library.clone().and_then(|library| library.home.settings()).map(|settings| settings.config.clone());
        let definitions: Vec<_> =
            ops::tool_sets::for_harness(&config.unwrap_or_default()).iter().map(Tool::definition).collect();
        serde_json::json!(definitions).to_string()
    }

    #[napi(catch_unwind)]
    pub fn cli<'env>(
        &self,
        env: &'env Env,
        id: u32,
        arguments: Vec<String>,
        cwd: Option<String>,
    ) -> napi::Result<Object<'env>> {
        self.start(env, id, move |library, cancel| {
            ops::encode(&cli::captured(library, arguments, Reader::Program, cwd.map(PathBuf::from), cancel)).into()
        })
    }

    #[napi(catch_unwind)]
    pub fn cli_line<'env>(
        &self,
        env: &'env Env,
        id: u32,
        line: String,
        cwd: Option<String>,
    ) -> napi::Result<Object<'env>> {
        self.start(env, id, move |library, cancel| {
            cli::split_line(&line)
                .and_then(|arguments| {
                    ops::encode(&cli::captured(library, arguments, Reader::Person, cwd.map(PathBuf::from), cancel))
                })
                .into()
        })
    }

    #[napi(catch_unwind)]
    pub fn dispose<'env>(&mut self, env: &'env Env) -> napi::Result<Object<'env>> {
        self.running.lock().values().for_each(Cancel::cancel);
        let disposed = Error::new(Code::Cancelled, "the plugin has been disposed").hint("create another");
        let library = std::mem::replace(&mut self.library, Err(disposed));
        promise(env, move || {
            library.iter().for_each(|library| library.close());
            Vec::new().into()
        })
    }

    fn start<'env>(
        &self,
        env: &'env Env,
        id: u32,
        work: impl FnOnce(&Library, Cancel) -> Reply + Send + 'static,
    ) -> napi::Result<Object<'env>> {
        let (library, running, cancel) = (self.library.clone(), self.running.clone(), Cancel::default());
        running.lock().insert(id, cancel.clone());
        promise(env, move || {
            let reply = library.and_then(|library| ops::guarded(|| Ok(work(&library, cancel))));
            running.lock().remove(&id);
            reply_text(&reply.unwrap_or_else(|error| Err(error).into()))
        })
    }
}

/// The npm package's `repertoire` command.
#[napi(catch_unwind)]
pub fn main(arguments: Vec<String>, bundled_dir: Option<String>) -> i32 {
    cli::main(arguments.into_iter().map(Into::into), bundled_dir.map(PathBuf::from))
}

fn promise(env: &Env, work: impl FnOnce() -> Utf16String + Send + 'static) -> napi::Result<Object<'_>> {
    let pool = POOL.as_ref().map_err(|error| napi::Error::new(Status::GenericFailure, error))?;
    let (deferred, promise) = env.create_deferred()?;
    pool.spawn_blocking(move || {
        let text = work();
        deferred.resolve(move |_| Ok(text));
    });
    Ok(promise)
}

/// Text as JavaScript holds it. V8 decodes UTF-8 about as slowly as it parses JSON, and would do so on the event loop.
#[derive(Default)]
struct Utf16(Vec<u16>);

/// For serde_json, which writes whole characters at a time.
impl Write for Utf16 {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let start = self.0.len();
        self.0.resize(start + bytes.len() + 1, 0);
        let length = encoding_rs::mem::convert_utf8_to_utf16(bytes, &mut self.0[start..]);
        self.0.truncate(start + length);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn answer(library: &Library, request: &str, cancel: Cancel) -> Reply {
    json::parse_request(request).map_or_else(|error| Err(error).into(), |request| library.answer(request, cancel))
}

fn reply_text(reply: &Reply) -> Utf16String {
    #[derive(Serialize)]
    struct WithEvents<'a> {
        #[serde(flatten)]
        reply: &'a Reply,
        events: &'a [Event],
    }
    let write = |events| {
        let mut text = Utf16::default();
        serde_json::to_writer(&mut text, &WithEvents { reply, events }).map(|()| text.0)
    };
    write(&reply.events).or_else(|_| write(&[])).unwrap_or_default().into()
}
