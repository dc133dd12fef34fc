use crate::cli::{App, Cli};
use crate::error::Result;
use clap::CommandFactory;
use std::io::{self, Write};

pub const EXAMPLES: &str = "Example:\n  pool man | man -l -";

pub fn run(app: &App) -> Result<()> {
    let mut page = Vec::new();
    write_page(&mut page).expect("memory takes any text");
    app.terminal.print(&String::from_utf8_lossy(&page))
}

/// One page, with a section for each command. clap_mangen alone would make a page for each.
fn write_page(page: &mut Vec<u8>) -> io::Result<()> {
    let cli = Cli::command().disable_help_subcommand(true);
    let main = clap_mangen::Man::new(cli.clone());
    main.render_title(page)?;
    main.render_name_section(page)?;
    main.render_synopsis_section(page)?;
    main.render_options_section(page)?;
    for command in cli.get_subcommands() {
        let name = format!("pool {}", command.get_name());
        writeln!(page, ".SH \"{}\"\n.nf", name.to_uppercase())?;
        let help = command.clone().bin_name(name).term_width(72).render_help();
        for line in help.to_string().lines() {
            writeln!(page, "\\&{}", line.replace('\\', "\\e").replace('-', "\\-"))?;
        }
        writeln!(page, ".fi")?;
    }
    main.render_extra_section(page)
}
