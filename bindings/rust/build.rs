//! Finds the installed library: in `DEVMAT_LIB_DIR`, or else through pkg-config.

use std::env;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

fn variable(name: &str) -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn from_pkg_config() -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed=PKG_CONFIG_PATH");
    let program = variable("PKG_CONFIG").unwrap_or_else(|| "pkg-config".into());
    let output = Command::new(program).args(["--variable=libdir", "devmat"]).output().ok()?;
    // pkg-config escapes spaces for a shell.
    output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().replace("\\ ", " ").into())
}

fn main() -> ExitCode {
    // Documentation and lints need no library.
    if variable("DOCS_RS").is_some() {
        return ExitCode::SUCCESS;
    }
    let Some(folder) = variable("DEVMAT_LIB_DIR").or_else(from_pkg_config) else {
        eprintln!(
            "pkg-config does not know devmat. Install the library, then add PREFIX/lib/pkgconfig to PKG_CONFIG_PATH, \
             or set DEVMAT_LIB_DIR to the folder that holds it."
        );
        return ExitCode::FAILURE;
    };
    // Cargo passes no linker option from a dependency to a program, so an rpath cannot be given from here. With the
    // static library, the program needs none.
    let archive = folder.join("libdevmat.a");
    let is_static = archive.exists() && !cfg!(feature = "shared");
    if !is_static && !["libdevmat.so", "libdevmat.dylib", "devmat.lib"].iter().any(|name| folder.join(name).exists()) {
        eprintln!(
            "{} holds no libdevmat. Set DEVMAT_LIB_DIR to the full path of the folder that does.",
            folder.display()
        );
        return ExitCode::FAILURE;
    }
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::metadata=lib_dir={}", folder.display());
    if is_static {
        println!("cargo::rerun-if-changed={}", archive.display());
    }
    println!("cargo::rustc-link-lib={}=devmat", if is_static { "static" } else { "dylib" });
    ExitCode::SUCCESS
}
