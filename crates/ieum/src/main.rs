//! The `ieum` command.

/// Keeps freed memory, which spares each round or step its page faults.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    // SAFETY: no other thread has been started.
    #[expect(unsafe_code)]
    unsafe {
        ieum::use_one_thread_pool();
    }
    ieum::command::run(std::env::args_os()).into()
}
