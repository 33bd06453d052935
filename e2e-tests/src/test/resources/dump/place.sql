SET search_path = lending;
SELECT create_reference_table('genres'), create_distributed_table('branches', 'branch'), create_distributed_table('members', 'branch'),
    create_distributed_table('loans', 'branch'), create_distributed_table('rooms', 'branch'), create_distributed_table('visits', 'branch');
