fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo:rerun-if-changed=gridrealm");
    let files = protox::compile(["gridrealm/v1/auth.proto", "gridrealm/v1/world.proto"], ["."])?;
    Ok(prost_build::Config::new().btree_map(["."]).compile_fds(files)?)
}
