"""What `import saphir` offers. `saphir.__all__` lists the names, and these modules are private."""
